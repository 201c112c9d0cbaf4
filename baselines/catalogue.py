"""Every algorithm that has a name. A line here adds one to `compose-zoo` and, if it is ours, to `baselines`."""

from typing import Any, NamedTuple


class Algorithm(NamedTuple):
    target: str  # MODULE:NAME. A module that starts with a dot has an agent of ours
    summary: str
    params: dict[str, Any] = {}
    is_neural: bool = False
    topic: str = ""  # under which `compose-zoo list` has it

    @property
    def is_ours(self) -> bool:
        return self.target.startswith(".")

    @property
    def module(self) -> str:
        return ("baselines" if self.is_ours else "") + self.target.partition(":")[0]

    @property
    def class_name(self) -> str:
        return self.target.partition(":")[2]


_SWEEPING = "prioritized_sweeping:PrioritizedSweeping"
_FAMILIES = {  # by their topic, and the start of their targets
    ("for composite tasks", ".algorithms.cql."): {
        "cq-l": Algorithm("cq_learning:CQLearning", "compositional Q-learning (Singh 1992)"),
        "cq-l-plus": Algorithm("cq_learning_plus:CQLearningPlus", "CQ-L with off-policy modules"),
        "cq-l-spelled": Algorithm("spelled_cq_learning:SpelledCQLearning", "CQ-L that reads a task's goals"),
        "cq-planner": Algorithm("cq_planner:CQPlanner", "a planner that reuses subgoals in new tasks"),
        "compositional-dqn": Algorithm("compositional_dqn:CompositionalDQN", "CQ-L with networks", is_neural=True),
    },
    ("with macros", ".algorithms.hmac."): {
        "hmac": Algorithm("hmac:HMAC", "hierarchical macro action chaining (Denis 2019)"),
        "hmac-plus": Algorithm("hmac_plus:HMACPlus", "HMAC with replay, loop erasure and eviction"),
        "macro-planner": Algorithm("macro_planner:MacroPlanner", "a planner that explores with mined words"),
        "hmac-dqn": Algorithm("hmac_dqn:HMACDQN", "HMAC over DQN", is_neural=True),
    },
    ("with landmarks", ".algorithms.lovr."): {
        "lovr": Algorithm("lovr:LOVR", "landmark options via reflection (Denis 2019)"),
        "lovr-plus": Algorithm("lovr_plus:LOVRPlus", "landmark bounds as initial values, and to prune actions"),
        "landmark-planner": Algorithm("landmark_planner:LandmarkPlanner", "a planner guided by landmarks"),
        "lovr-dqn": Algorithm("lovr_dqn:LOVRDQN", "LOVR2 over DQN", is_neural=True),
        "uvfa": Algorithm("uvfa:UVFA", "one DQN for all goals, pre-trained on landmarks", is_neural=True),
    },
    ("without hierarchy", ".algorithms.flat_learners."): {
        "q-learning": Algorithm("q_learning:QLearning", "Q-learning or SARSA on a table"),
        "ez-greedy": Algorithm("q_learning:QLearning", "temporally extended ε-greedy", {"exploration": "ez-greedy"}),
        "random": Algorithm("q_learning:QLearning", "uniformly random actions", {"epsilon": 1.0, "learning_rate": 0.0}),
        "action-repeat": Algorithm("action_repeat:ActionRepeat", "Q-learning with repeated actions as macros"),
        "all-goals": Algorithm("all_goals:AllGoalsQLearning", "Q-learning for every goal at once"),
    },
    ("without hierarchy", ".algorithms.flat_planners."): {
        "dyna-q": Algorithm("dyna_q:DynaQ", "Dyna-Q with a model carried across tasks"),
        "prioritized-sweeping": Algorithm(_SWEEPING, "a flat planner, with a counted model and optimism"),
        "shared-moves": Algorithm(_SWEEPING, "the same, with one model of moves for all tasks", {"share_moves": True}),
    },
    ("for composite tasks", ".algorithms.reward_machines."): {
        "counterfactual": Algorithm("counterfactual:CounterfactualQLearning", "CRM: Q-learning, told the tasks"),
        "hrm": Algorithm("hrm:HRM", "an option for each edge of a reward machine"),
        "shaped-q-learning": Algorithm("shaped_q_learning:ShapedQLearning", "automatic reward shaping"),
    },
    ("with options", ".algorithms.maxq."): {
        "maxq": Algorithm("maxq:MAXQ", "MAXQ-Q learning, by default with the hierarchy for Taxi")
    },
    ("with options", ".algorithms.options."): {
        "intra-option": Algorithm("intra_option:IntraOptionQLearning", "intra-option Q-learning"),
        "option-critic": Algorithm("option_critic:OptionCritic", "options learnt by policy gradients"),
    },
    ("with options", "baselines.algorithms.options.discovery:"): {  # functions, which `baselines` does not export
        "eigenoptions": Algorithm("eigenoptions", "discovery: climb the Laplacian's eigenvectors"),
        "betweenness-options": Algorithm("betweenness_options", "discovery: head for bottlenecks"),
        "covering-options": Algorithm("covering_options", "discovery: join the worst-connected states"),
        "random-options": Algorithm("random_options", "discovery: head for random states"),
        "hallway-options": Algorithm("hallway_options", "discovery: read the doors off the map"),
        "no-options": Algorithm("no_options", "discovery: none"),
    },
    ("without hierarchy", "baselines.algorithms.flat_learners.fixed_action:"): {  # which `baselines` does not export
        "fixed-action": Algorithm("FixedAction", "always the same action", is_neural=True)
    },
    ("without hierarchy", ".deep."): {
        "smdp-dqn": Algorithm("smdp_dqn:SMDPDQN", "DQN with durations, masks, bonuses and hindsight", is_neural=True)
    },
    ("without hierarchy", "stable_baselines3:"): {
        "dqn": Algorithm("DQN", "SB3's DQN", is_neural=True),
        "ppo": Algorithm("PPO", "SB3's PPO", is_neural=True),
    },
    ("without hierarchy", "sb3_contrib:"): {
        "qrdqn": Algorithm("QRDQN", "sb3-contrib's QR-DQN", is_neural=True),
        "maskable-ppo": Algorithm("MaskablePPO", "sb3-contrib's MaskablePPO", is_neural=True),
    },
}
ALGORITHMS = {
    name: algorithm._replace(target=start + algorithm.target, topic=topic)
    for (topic, start), family in _FAMILIES.items()
    for name, algorithm in family.items()
}
