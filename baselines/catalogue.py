"""Every algorithm that has a name. A line here adds one to `compose-zoo` and, if it is ours, to `baselines`."""

from typing import Any, NamedTuple


class Algorithm(NamedTuple):
    target: str  # MODULE:NAME. A module that starts with a dot is in this package
    summary: str
    params: dict[str, Any] = {}

    @property
    def is_ours(self) -> bool:
        return self.target.startswith(".")

    @property
    def module(self) -> str:
        return ("baselines" if self.is_ours else "") + self.target.partition(":")[0]

    @property
    def class_name(self) -> str:
        return self.target.partition(":")[2]


_Q_LEARNING = ".algorithms.flat_learners.q_learning:QLearning"
_DISCOVERY = "baselines.algorithms.options.discovery"  # functions, which `baselines` does not export
_SWEEPING = ".algorithms.flat_planners.prioritized_sweeping:PrioritizedSweeping"
ALGORITHMS = {
    "q-learning": Algorithm(_Q_LEARNING, "Q-learning or SARSA on a table"),
    "cq-l": Algorithm(".algorithms.cql.cq_learning:CQLearning", "compositional Q-learning (Singh 1992)"),
    "hmac": Algorithm(".algorithms.hmac.hmac:HMAC", "hierarchical macro action chaining (Denis 2019)"),
    "lovr": Algorithm(".algorithms.lovr.lovr:LOVR", "landmark options via reflection (Denis 2019)"),
    "cq-l-plus": Algorithm(".algorithms.cql.cq_learning_plus:CQLearningPlus", "CQ-L with off-policy modules"),
    "hmac-plus": Algorithm(".algorithms.hmac.hmac_plus:HMACPlus", "HMAC with replay, loop erasure and eviction"),
    "lovr-plus": Algorithm(
        ".algorithms.lovr.lovr_plus:LOVRPlus", "landmark bounds as initial values, and to prune actions"
    ),
    "intra-option": Algorithm(".algorithms.options.intra_option:IntraOptionQLearning", "intra-option Q-learning"),
    "option-critic": Algorithm(".algorithms.options.option_critic:OptionCritic", "options learnt by policy gradients"),
    "maxq": Algorithm(".algorithms.maxq.maxq:MAXQ", "MAXQ-Q learning, by default with the hierarchy for Taxi"),
    "action-repeat": Algorithm(
        ".algorithms.flat_learners.action_repeat:ActionRepeat", "Q-learning with repeated actions as macros"
    ),
    "ez-greedy": Algorithm(_Q_LEARNING, "temporally extended ε-greedy", {"exploration": "ez-greedy"}),
    "counterfactual": Algorithm(
        ".algorithms.reward_machines.counterfactual:CounterfactualQLearning", "CRM: Q-learning, told the tasks"
    ),
    "hrm": Algorithm(".algorithms.reward_machines.hrm:HRM", "an option for each edge of a reward machine"),
    "shaped-q-learning": Algorithm(
        ".algorithms.reward_machines.shaped_q_learning:ShapedQLearning", "automatic reward shaping"
    ),
    "cq-l-spelled": Algorithm(
        ".algorithms.cql.spelled_cq_learning:SpelledCQLearning", "CQ-L that reads a task's goals"
    ),
    "all-goals": Algorithm(
        ".algorithms.flat_learners.all_goals:AllGoalsQLearning", "Q-learning for every goal at once"
    ),
    "dyna-q": Algorithm(".algorithms.flat_planners.dyna_q:DynaQ", "Dyna-Q with a model carried across tasks"),
    "prioritized-sweeping": Algorithm(_SWEEPING, "a flat planner, with a counted model and optimism"),
    "shared-moves": Algorithm(_SWEEPING, "the same, with one model of moves for all tasks", {"share_moves": True}),
    "cq-planner": Algorithm(".algorithms.cql.cq_planner:CQPlanner", "a planner that reuses subgoals in new tasks"),
    "macro-planner": Algorithm(
        ".algorithms.hmac.macro_planner:MacroPlanner", "a planner that explores with mined words"
    ),
    "landmark-planner": Algorithm(".algorithms.lovr.landmark_planner:LandmarkPlanner", "a planner guided by landmarks"),
    "random": Algorithm(_Q_LEARNING, "a uniformly random policy", {"epsilon": 1.0, "learning_rate": 0.0}),
    "eigenoptions": Algorithm(f"{_DISCOVERY}:eigenoptions", "discovery: climb the Laplacian's eigenvectors"),
    "betweenness-options": Algorithm(f"{_DISCOVERY}:betweenness_options", "discovery: head for bottlenecks"),
    "covering-options": Algorithm(f"{_DISCOVERY}:covering_options", "discovery: join the worst-connected states"),
    "random-options": Algorithm(f"{_DISCOVERY}:random_options", "discovery: head for random states"),
    "hallway-options": Algorithm(f"{_DISCOVERY}:hallway_options", "discovery: read the doors off the map"),
    "no-options": Algorithm(f"{_DISCOVERY}:no_options", "discovery: none"),
    "smdp-dqn": Algorithm(".deep.smdp_dqn:SMDPDQN", "DQN with durations and masks"),
    "hmac-dqn": Algorithm(".algorithms.hmac.hmac_dqn:HMACDQN", "HMAC over DQN"),
    "lovr-dqn": Algorithm(".algorithms.lovr.lovr_dqn:LOVRDQN", "LOVR2 over DQN"),
    "compositional-dqn": Algorithm(".algorithms.cql.compositional_dqn:CompositionalDQN", "CQ-L with networks"),
    "uvfa": Algorithm(".algorithms.lovr.uvfa:UVFA", "one DQN for all goals, pre-trained on landmarks"),
    "dqn": Algorithm("stable_baselines3:DQN", "SB3's DQN"),
    "ppo": Algorithm("stable_baselines3:PPO", "SB3's PPO"),
    "qrdqn": Algorithm("sb3_contrib:QRDQN", "sb3-contrib's QR-DQN"),
    "maskable-ppo": Algorithm("sb3_contrib:MaskablePPO", "sb3-contrib's MaskablePPO"),
}
