"""A reward machine as a task with progress bits."""

from collections.abc import Set

from compose_envs.tasks.automaton import Edge, State, Step
from compose_envs.tasks.machine import RewardMachine


class MachineTask:
    """It does for a machine what `Expression` does for a string.

    From `first_bit` on, one bit says that it is done, one that it has failed, and one stands for each state but the
    initial one.
    """

    def __init__(self, machine: RewardMachine, first_bit: int) -> None:
        self.machine = machine
        self.goals = set(machine.propositions)
        self.is_endless = not any(map(machine.succeeds, machine.live_edges))
        self.least_stages = 1
        self._done, self._failed = 1 << first_bit, 2 << first_bit
        initial, *others = (state for state in machine.states if state not in machine.terminal)
        self.n_bits = 2 + len(others)
        self._progress_of = {initial: 0} | {state: 4 << first_bit + k for k, state in enumerate(others)}
        self._state_of = {progress: state for state, progress in self._progress_of.items()}
        self._top_reward = max(edge.reward for edge in machine.live_edges)
        self._has_only_costs = self.is_endless and self._top_reward <= 0
        self._hopeful = self._hopeful_states()

    def _is_gain(self, edge: Edge) -> bool:
        if self._has_only_costs:
            return edge.reward == self._top_reward and edge.target not in self.machine.terminal
        return edge.reward > 0 or self.machine.succeeds(edge)

    def _hopeful_states(self) -> set[State]:
        """Return the states from which a success or a reward can still come."""
        sources: dict[State, set[State]] = {}
        for edge in self.machine.live_edges:
            sources.setdefault(edge.target, set()).add(edge.source)
        hopeful: set[State] = set()
        found = {edge.source for edge in self.machine.live_edges if self._is_gain(edge)}
        while found:
            hopeful |= found
            found = {source for state in found for source in sources.get(state, ())} - hopeful
        return hopeful

    def _is_loss(self, edge: Edge | None) -> bool:
        return edge is None or not (self._is_gain(edge) or edge.target in self._hopeful)

    def _edges(self, progress: int) -> list[Edge]:
        return self.machine.edges_from(self._state_of[progress]) if progress in self._state_of else []

    def watched(self, progress: int) -> list[str]:
        return self.machine.propositions_on(self._edges(progress))

    def awaited(self, progress: int) -> list[str]:
        onward = [
            edge
            for edge in self._edges(progress)
            if self._is_gain(edge) or (edge.target != edge.source and edge.target in self._hopeful)
        ]
        return sorted({goal for edge in onward for clause in self.machine.clauses_of(edge) for goal in clause.needed})

    def avoided(self, progress: int) -> list[str]:
        def first_edge(goal: str) -> Edge | None:  # the env may never show this goal alone, so nothing is ambiguous
            return next((edge for edge in self._edges(progress) if self.machine.holds(edge, {goal})), None)

        return [goal for goal in self.watched(progress) if self._is_loss(first_edge(goal))]

    def step(self, progress: int, visited: Set[str]) -> Step:
        if progress not in self._state_of:
            return Step(progress, own_reward=0.0)
        edge = self.machine.edge_for(self._state_of[progress], visited)
        if edge is None:
            return Step(self._failed, own_reward=0.0)
        ending = self._done if self.machine.succeeds(edge) else self._failed
        return Step(self._progress_of.get(edge.target, ending), own_reward=edge.reward)

    def done(self, progress: int) -> bool:
        return progress == self._done

    def failed(self, progress: int) -> bool:
        return progress == self._failed

    def cost_of_waiting(self, steps: int, step_reward: float, success_reward: float) -> float:
        machine = self.machine
        on_the_way = [-edge.reward for edge in machine.live_edges if edge.target not in machine.terminal]
        at_the_end = [-edge.reward for edge in machine.live_edges if machine.succeeds(edge)]
        return steps * max([0.0, *on_the_way]) + max([0.0, *at_the_end])
