"""Reading the models of format version 1, which stored private attributes and one `memory` array for every rule."""

import numpy as np

from baselines.migrations.pickles import decoded

Arrays = dict[str, np.ndarray]
Values = dict[str, object]
_DEEP_AGENTS = ("SMDPDQN", "HMACDQN", "LOVRDQN", "UVFA")
_RENAMED_IN_EVERY_TABULAR_AGENT = {
    "_test_rng": "test_rng",
    "_ongoing": "episode_record",
    "_n_actions": "n_actions",
    "_n_primitives": "n_primitives",
}
_RENAMED_IN = {
    "CQLearning": {"_gate_sees_position": "gate_sees_position"},
    "CounterfactualQLearning": {"_structure": "task_structure"},
    **{agent: {"_macros": "macro_set"} for agent in ("HMAC", "HMACPlus", "HMACDQN")},
    "IntraOptionQLearning": {"_option_tables": "option_tables"},
    "LOVR": {"_chosen": "chosen"},
}
_TABLE_ATTRIBUTES = ("_index", "_capacity", "_generation", "_entropy", "_has_slots", "_sees_inside", "_chunk")

_RENAMED_TABLES = {
    "random": "random_state",
    "predict_random": "spare_random_state",
    "width": "mask_width",
    "learning": "is_learning",
    "recall_next_rows": "next_rows",
    "recall_rewards": "rewards",
    "recall_visits": "visits",
}
_MEMORY_SLOTS = {
    "episodes": 0,
    "next_action": 1,
    "next_module": 2,
    "repeats_left": 3,
    "repeated_action": 4,
    "last_action": 4,
    "last_row": 5,
    "last_start": 5,
    "path_length": 6,
}
_NEW_TABLES = ("errors", "prior", "posterior", "every_module")  # they hold nothing that was learnt


def upgraded_attributes(attributes: dict) -> tuple[Values, list[str]]:
    """Return a file's new attributes, and the names that they replace."""
    is_tabular = attributes["agent_class"] not in _DEEP_AGENTS
    renamed = _RENAMED_IN.get(attributes["agent_class"], {}) | (_RENAMED_IN_EVERY_TABULAR_AGENT if is_tabular else {})
    retired = [name for name in (*renamed, *(_TABLE_ATTRIBUTES if is_tabular else ())) if name in attributes]
    old = {name: decoded(attributes[name]) for name in retired}
    new = {name: old[old_name] for old_name, name in renamed.items() if old_name in old}
    if is_tabular:
        new["debug"] = False
        new["initial_mask_width"] = old["_n_primitives" if old["_has_slots"] else "_n_actions"]
        new["table_layout"] = {
            "contexts": old["_index"].listed().tolist(),
            "n_contexts": old["_capacity"],
            "n_resets": old["_generation"],
            "entropy": old["_entropy"],
        }
    return new, retired


def upgraded_tables(old: Arrays, own: Arrays) -> Arrays:
    if "predict_random" not in old or "random_state" in old:
        return old
    new = {_RENAMED_TABLES.get(name, name): array for name, array in old.items()}
    new |= {name: old["memory"][[slot]] for name, slot in _MEMORY_SLOTS.items()}
    new["path_length"] = np.maximum(new["path_length"], 0)
    if "last_return" in old:
        new["last_reward"], new["last_discount"] = old["last_return"][:, None]
    if "logits" in old:
        new["logits"] = old["logits"].reshape(len(old["bias"]), -1, old["logits"].shape[1])
    return new | {name: own[name] for name in _NEW_TABLES if name in own}
