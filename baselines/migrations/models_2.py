"""Reading the models of format versions 1 and 2, whose planners, Dyna-Q, CRM and networks have changed since."""

from collections.abc import Collection

import numpy as np

from baselines.migrations.models_1 import Arrays, Values
from baselines.migrations.pickles import decoded

_NEW_IN_BOTH = {"curiosity": 0.5, "backups_per_step": 200}
_RETIRED_IN_PLANNERS = {"fruitless_cost", "max_outcomes"}
# Q-learning's relatives held all of these, also those that their rules never read.
_OF_Q_LEARNING = "beta_period discount epsilon exploration intra option_init target temperature ties"
_SHARED, _OWN = range(2)
_GOES_ON, _SUCCESS, _FAILURE = range(3)
_UNSEEN, _PLAIN, _SUCCEEDS, _SWITCHES = range(4)


def new_attributes(attributes: dict) -> Values:
    """Return what a file lacks. A planner's old defaults become today's."""
    if "task_structure" in attributes:
        return _as_machines(decoded(attributes["task_structure"]))
    if attributes["agent_class"] == "HMACDQN":
        return {"variant": "thesis"}
    if attributes["agent_class"] == "CompositionalDQN" and attributes["competition"] == "exits":
        return {"n_pairs": 0, "exit_sparsity": 0.0}
    if attributes["agent_class"] == "DynaQ":
        return _NEW_IN_BOTH | {"model": "samples", "max_backups": 1_000_000}
    if not attributes.keys() >= _RETIRED_IN_PLANNERS:
        return {}
    optimism = {"optimism": None} if attributes["optimism"] == 1 else {}
    return {**_NEW_IN_BOTH, "confidence": 1.0, "watch_goal": False, **optimism}


def retired_attributes(attributes: dict, arguments: Collection[str]) -> list[str]:
    groups = _RETIRED_IN_PLANNERS, set(_OF_Q_LEARNING.split()), {"task_structure"}
    return [name for group in groups if attributes.keys() >= group for name in group if name not in arguments]


def _as_machines(structure: tuple) -> Values:
    """CRM kept its tasks in one tuple, in which each observation was a label."""
    successors, is_over, is_deadly, step_reward, success_reward, failure_reward = structure
    return {
        "successors": successors,
        "is_over": is_over,
        "is_deadly": is_deadly,
        "failure_reward": failure_reward,
        "stage_rewards": step_reward + success_reward * is_over[successors],
        "label_of": np.arange(len(is_deadly)),
        "potentials": np.zeros(len(is_over)),
        "keeps_reward": False,
    }


def upgraded_tables(old: Arrays, own: Arrays) -> Arrays:
    if "first_slots" in old or "first_slots" not in own or not {"endings", "is_goal"} & old.keys():
        return old
    if "is_goal" in old:  # Dyna-Q goes on with its samples
        return own | old
    new = {name: array.copy() for name, array in (own | old).items()}
    new |= _empty_layers(old, own)
    is_success = old["endings"] == _SUCCESS
    is_failure = old["endings"] == _FAILURE
    _fill_layer(new, _SHARED, old, is_failure, np.where(is_success, old["step_reward"], old["rewards"]))
    if is_success.any():  # these belonged to their moves, in the first task of a planner that shared none
        _fill_layer(new, _OWN, old, is_success | is_failure, old["rewards"])
        new["is_own"] = old["tries"].reshape(own["is_own"].shape) > 0
        new["has_own_moves"][0] = True
    _fill_totals(new, old)
    return new


def _room(n_outcomes: np.ndarray) -> np.ndarray:
    """Return the slots of each move: a power of two, or 0."""
    return np.where(n_outcomes, 2 ** np.ceil(np.log2(np.maximum(n_outcomes, 1), dtype=float)), 0).astype(int)


def _empty_layers(old: Arrays, own: Arrays) -> Arrays:
    capacity = max(_room(old["n_outcomes"]).sum() + 1, own["counts"].shape[1])
    by_slot = ("successors", "is_ending", "counts", "mean_rewards", "next_way_in", "pairs_of_ways")
    arrays = {name: np.zeros((2, capacity), own[name].dtype) for name in by_slot}
    return arrays | {name: np.zeros_like(own[name]) for name in ("tries", "n_outcomes", "first_way_in")}


def _is_stored(old: Arrays) -> np.ndarray:
    return np.arange(old["counts"].shape[1]) < old["n_outcomes"][:, None]


def _fill_layer(new: Arrays, layer: int, old: Arrays, is_ending: np.ndarray, rewards: np.ndarray) -> None:
    room = _room(old["n_outcomes"])
    first_slots = np.cumsum(room) - room
    new["tries"][:, layer] = old["tries"]
    new["n_outcomes"][:, layer] = old["n_outcomes"]
    new["first_slots"][:, layer] = first_slots
    new["n_slots"][layer] = room.sum()

    stored = pairs, columns = np.nonzero(_is_stored(old))
    slots = first_slots[pairs] + columns
    new["successors"][layer, slots] = old["successors"][stored]
    new["is_ending"][layer, slots] = is_ending[stored]
    new["counts"][layer, slots] = old["counts"][stored]
    new["mean_rewards"][layer, slots] = rewards[stored]

    goes_on = ~is_ending[stored]
    for way, (pair, successor) in enumerate(zip(pairs[goes_on], old["successors"][stored][goes_on], strict=True), 1):
        new["pairs_of_ways"][layer, way] = pair
        new["next_way_in"][layer, way] = new["first_way_in"][successor, layer]
        new["first_way_in"][successor, layer] = way
    new["n_ways_in"][layer] = goes_on.sum()


def _fill_totals(new: Arrays, old: Arrays) -> None:
    is_stored = _is_stored(old)
    entries = old["entries"]
    goes_on = old["endings"] == _GOES_ON
    step_rewards = np.append(old["rewards"][is_stored & goes_on], old["exit_rewards"][entries == _SWITCHES])
    final_rewards = np.append(old["rewards"][is_stored & ~goes_on], old["exit_rewards"][entries == _SUCCEEDS])
    new["row_visits"][:] = entries != _UNSEEN
    totals = {
        "worst_reward": step_rewards.min(initial=np.inf),
        "best_reward": step_rewards.max(initial=-np.inf),
        "best_final_reward": final_rewards.max(initial=-np.inf),
        "most_outcomes": max(old["n_outcomes"].max(), 1),
        "n_visited": new["row_visits"].sum(),
        "task_steps": 0 if old["goal_moves"][0] else old["n_steps"][0],
        "n_searched": old["n_backups"][0] - old["n_route_backups"][0],
        "has_seen_chance": old["has_chance"][0],
        "next_review": 0,
        "is_settled": False,
    }
    for name, total in totals.items():
        new[name][0] = total
