"""From a task string to the edges of its reward machine."""

from collections.abc import Callable, Iterator

from compose_envs import _checks
from compose_envs.tasks import formulas
from compose_envs.tasks.automaton import Edge, State
from compose_envs.tasks.expression import Expression
from compose_envs.tasks.formulas import Clause
from compose_envs.tasks.parsing import Parser

DONE, FAILED = "done", "failed"
MAX_WATCHED = 10  # every combination of these goals is tried

Effect = tuple[State, float]  # where a step leads, and what it pays
Case = tuple[Clause, Effect]


def _cases(goals: list[str], effect_of: Callable[[frozenset[str]], Effect], visited: frozenset[str]) -> list[Case]:
    """Make clauses over `goals` that exclude each other and cover all cases. They name a goal only where it matters."""
    if not goals:
        return [(Clause(), effect_of(visited))]
    goal, *rest = goals
    with_goal, without_goal = _cases(rest, effect_of, visited | {goal}), _cases(rest, effect_of, visited)
    shared = set(with_goal) & set(without_goal)
    cases = [case for case in without_goal if case in shared]
    for clause, effect in without_goal:
        if (clause, effect) not in shared:
            cases.append((clause._replace(excluded=clause.excluded | {goal}), effect))
    for clause, effect in with_goal:
        if (clause, effect) not in shared:
            cases.append((clause._replace(needed=clause.needed | {goal}), effect))
    return cases


def _clauses_by_effect(task: Expression, progress: int, rewards: tuple[float, ...]) -> dict[Effect, list[Clause]]:
    def effect_of(visited: frozenset[str]) -> Effect:
        step = task.step(progress, visited)
        target = FAILED if step.fails else DONE if task.done(step.progress) else task.simplified(step.progress)
        return target, step.reward(*rewards)

    watched = task.watched(progress)
    _checks.within_limit("goals that matter at once, for a machine", len(watched), MAX_WATCHED)
    clauses: dict[Effect, list[Clause]] = {}
    for clause, effect in _cases(watched, effect_of, frozenset()):
        clauses.setdefault(effect, []).append(clause)
    return clauses


def edges_of(text: str, *rewards: float) -> Iterator[Edge]:
    """`rewards` are those of a step, a success and a failure. States are numbered as they are found."""
    task = Expression(Parser().parse(text))
    found, numbers = [0], {0: 0}
    for progress in found:  # grows as it is read
        for (target, reward), clauses in _clauses_by_effect(task, progress, rewards).items():
            if isinstance(target, int) and target not in numbers:
                numbers[target] = len(found)
                found.append(target)
            state = target if isinstance(target, str) else numbers[target]
            yield Edge(numbers[progress], state, formulas.spell(clauses), reward)
