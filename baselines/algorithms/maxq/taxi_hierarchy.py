"""Dietterich's (2000) hierarchy for Gymnasium's Taxi, with the state abstractions that leave 632 values."""

from baselines.algorithms.maxq.task_graph import Call, Hierarchy, Subtask

N_STATES, N_ACTIONS = 500, 6
MOVES, PICK_UP, PUT_DOWN = range(4), 4, 5
STANDS = (0, 4, 20, 23)  # the cells of R, G, Y and B, row by row
IN_TAXI = 4


def cell(state: int) -> int:
    return state // 20


def passenger(state: int) -> int:
    return state // 4 % 5


def destination(state: int) -> int:
    return state % 4


def source(state: int) -> int:
    """Once the passenger rides, nothing reads this, so any stand will do."""
    return passenger(state) % IN_TAXI


def rides(state: int) -> bool:
    return passenger(state) == IN_TAXI


def _navigate(stand: int) -> Subtask:
    return Subtask(lambda state: cell(state) == STANDS[stand], [Call(move, cell) for move in MOVES])


def taxi_hierarchy() -> Hierarchy:
    root = Subtask(
        ends=lambda state: passenger(state) == destination(state),
        calls=[Call("get", lambda state: (source(state), destination(state))), Call("put", None)],
    )
    get = Subtask(
        ends=rides,
        calls=[
            Call(lambda state: f"navigate {source(state)}", source),
            Call(PICK_UP, lambda state: (source(state), cell(state))),
        ],
    )
    put = Subtask(
        ends=lambda state: not rides(state),
        calls=[
            Call(lambda state: f"navigate {destination(state)}", destination),
            Call(PUT_DOWN, lambda state: (destination(state), cell(state))),
        ],
    )
    navigation = {f"navigate {stand}": _navigate(stand) for stand in range(len(STANDS))}
    reward_features = {
        **dict.fromkeys(MOVES, lambda state: None),
        PICK_UP: lambda state: not rides(state) and cell(state) == STANDS[source(state)],
        PUT_DOWN: lambda state: rides(state) and cell(state) == STANDS[destination(state)],
    }
    return Hierarchy({"root": root, "get": get, "put": put, **navigation}, reward_features)
