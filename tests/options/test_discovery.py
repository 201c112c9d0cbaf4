import gymnasium as gym
import networkx as nx
import numpy as np
import pytest

from compose_envs import solve
from compose_envs.options import (
    betweenness_options,
    covering_options,
    draw_option,
    draw_values,
    draw_visits,
    eigenoptions,
    laplacian,
    option_model,
    random_options,
    sample_transitions,
)
from compose_envs.options.graph import StateGraph
from compose_envs.wrappers import OptionActions

ROOMS = gym.make("Compose/FourRooms-v0", slip=0)
every_method = pytest.mark.parametrize(
    "discover",
    [eigenoptions, betweenness_options, covering_options, lambda *args, **kwargs: random_options(*args, 0, **kwargs)],
)


def subgoal(option):
    (state,) = np.flatnonzero(option.termination)
    return int(state)


def graph_of(env):
    cells = [tuple(cell) for cell in env.unwrapped.layout.cells.tolist()]
    lattice = nx.grid_2d_graph(*env.unwrapped.layout.shape).subgraph(cells)
    return nx.Graph(nx.relabel_nodes(lattice, {cell: state for state, cell in enumerate(cells)}))


def test_betweenness_finds_the_cells_beside_the_hallways():
    with pytest.warns(UserWarning, match="only 8 local maxima"):
        options = betweenness_options(ROOMS, 9)
    cells = {ROOMS.unwrapped.cell_of(subgoal(option)) for option in options}
    assert cells == {(3, 5), (3, 7), (5, 2), (7, 2), (6, 9), (8, 9), (10, 5), (10, 7)}


def test_eight_covering_options_raise_the_connectivity_as_published():
    def connectivity():
        return np.linalg.eigvalsh(nx.laplacian_matrix(graph).toarray())[1]

    graph, options = graph_of(ROOMS), covering_options(ROOMS, 8)
    assert connectivity() == pytest.approx(0.0229, abs=5e-5)
    graph.add_edges_from((int(option.initiation.argmax()), subgoal(option)) for option in options)
    assert connectivity() == pytest.approx(0.065, abs=0.002)
    assert [option.initiation.sum() for option in options] == [1] * 8


def test_the_first_eigenoptions_end_at_the_ends_of_the_second_eigenvector():
    _, vectors = np.linalg.eigh(nx.normalized_laplacian_matrix(graph_of(ROOMS), range(104)).toarray())
    assert set(map(subgoal, eigenoptions(ROOMS, 2))) == {vectors[:, 1].argmin(), vectors[:, 1].argmax()}


def test_the_sparse_eigensolver_gives_a_paths_known_eigenvalues():
    values, vectors = laplacian.smoothest_eigenvectors(nx.adjacency_matrix(nx.path_graph(900)) * 1.0, 3, False)
    assert values == pytest.approx(2 - 2 * np.cos(np.pi * np.arange(1, 4) / 900))
    assert np.abs(vectors[0]) == pytest.approx(np.abs(np.cos(np.pi * (np.arange(900) + 0.5) / 900)), abs=1e-5)


@pytest.mark.parametrize("normed", [True, False])
@pytest.mark.parametrize("count", [1, 4, 25])
@pytest.mark.parametrize(
    "graph",
    [
        nx.grid_2d_graph(12, 12),
        nx.grid_2d_graph(12, 12, periodic=True),
        nx.hypercube_graph(7),
        nx.star_graph(130),
        nx.complete_graph(125),
        nx.balanced_tree(3, 4),
    ],
    ids=["square", "torus", "cube", "star", "complete", "tree"],
)
def test_repeated_eigenvalues_are_all_found_with_the_same_vectors_by_both_solvers(graph, count, normed, monkeypatch):
    adjacency = nx.adjacency_matrix(graph) * 1.0
    spectrum = (nx.normalized_laplacian_spectrum if normed else nx.laplacian_spectrum)(graph)
    values, vectors = laplacian.smoothest_eigenvectors(adjacency, count, normed)
    assert values == pytest.approx(spectrum[1 : count + 1])
    np.testing.assert_array_equal(laplacian.smoothest_eigenvectors(adjacency, count, normed)[1], vectors)
    monkeypatch.setattr(laplacian, "_MOST_DENSE", 1000)
    np.testing.assert_allclose(laplacian.smoothest_eigenvectors(adjacency, count, normed)[1], vectors, atol=1e-6)


def test_subgoal_options_walk_shortest_paths_within_their_reach():
    graph, env = graph_of(ROOMS), gym.make("Compose/FourRooms-v0", slip=0, goal=(11, 11))
    for option, near in zip(random_options(env, 3, 1), random_options(env, 3, 1, reach=10), strict=True):
        distances = nx.shortest_path_length(graph, target=subgoal(option))
        assert option_model(env, option).duration[:103].tolist() == [distances[state] for state in range(103)]
        assert sorted(distances[state] for state in np.flatnonzero(near.initiation)) == sorted(distances.values())[1:11]
    assert list(map(subgoal, random_options(env, 3, 1))) != list(map(subgoal, random_options(env, 3, 2)))


@every_method
def test_a_long_walk_gives_the_tables_options_and_a_short_one_stays_where_it_has_been(discover):
    for exact, sampled in zip(
        discover(ROOMS, 4), discover(ROOMS, 4, transitions=sample_transitions(ROOMS, 60_000, 0)), strict=True
    ):
        np.testing.assert_equal(tuple(exact), tuple(sampled))
    walk = sample_transitions(ROOMS, 300, 0)[:, :3].tolist()
    unseen = np.setdiff1d(range(104), [row[0] for row in walk])
    for option in discover(ROOMS, 1, transitions=walk):
        assert option.initiation.any() and not option.initiation[unseen].any()
        assert np.isfinite(option_model(ROOMS, option).duration).all()


@every_method
@pytest.mark.parametrize("name", ["Compose/Room-v0", "Compose/Hanoi-v0", "FrozenLake-v1"])
def test_options_run_on_any_env_with_a_table(discover, name):
    plain = gym.make(name)
    env = OptionActions(plain, options := discover(plain, 2))
    assert len(options) == 2
    assert solve(env, 0.9).start_value == pytest.approx(solve(plain, 0.9).start_value)
    env.reset(seed=0)
    assert env.step(env.action_space.n - 1)[4]["duration"] >= 1


@every_method
def test_each_option_keeps_to_one_part_of_a_disconnected_graph(discover):
    env = gym.make("Compose/Grid-v0", layout=["S...G#......"])
    sides = [{state < 5 for state in np.flatnonzero(option.initiation)} for option in discover(env, 2)]
    assert [len(side) for side in sides] == [1, 1]
    with pytest.warns(UserWarning, match="This graph has only"):
        options = discover(env, 500)
    assert {int(option.initiation.argmax()) < 5 for option in options} == {True, False}


@every_method
def test_bad_input(discover):
    assert discover(ROOMS, 0) == []
    for n, transitions, message in [
        (-1, None, "n must be"),
        (10**9, None, "Too many"),
        (2, [], "rows of"),
        (2, [(0, 1), (0, 1, 1)], "rows of"),
        (2, [(0, 1, 1), (1, 4, 0)], "Transition 1"),
        (2, [(0, 1, 1)], "No two states"),
    ]:
        with pytest.raises(ValueError, match=message):
            discover(ROOMS, n, transitions=transitions)


def test_a_step_that_ends_the_episode_is_no_edge():
    graph = StateGraph(ROOMS, [(0, 1, 1, 0), (1, 3, 0, 0), (1, 1, 2, 1), (2, 3, 1, 0)])
    assert [part.tolist() for part in graph.parts] == [[0, 1]]


def test_pictures_show_what_they_are_given(tmp_path):
    def shown(axes):
        return axes.images[-1].get_array().filled(np.nan)[0]

    env = gym.make("Compose/Grid-v0", layout=["S..#", "...G"])
    starts, moves, ends, _ = draw_option(env, ({0}, 1, [0, 0.5, 1, 0, 0, 0, 0], "$x^"), tmp_path / "option.pdf").axes
    assert np.isfinite(shown(starts)).tolist() == [True, False, False, False]
    assert (moves.collections[0].X.tolist(), moves.collections[0].U.tolist()) == ([0, 1], [1, 1])
    np.testing.assert_equal(shown(ends), [0, 0.5, 1, np.nan])
    assert (tmp_path / "option.pdf").read_bytes().startswith(b"%PDF")
    np.testing.assert_equal(shown(draw_values(env, solve(env).q).axes[0]), [-4, -3, -2, np.nan])
    np.testing.assert_equal(shown(draw_visits(env, [0, 2, 0]).axes[0]), [2, np.nan, 1, np.nan])
    for draw, message in [
        (lambda: draw_values(env, [1, 2]), "7 cells"),
        (lambda: draw_visits(env, [7]), "from 0 to 6"),
        (lambda: draw_values(gym.make("FrozenLake-v1"), [0] * 16), "Compose grids"),
    ]:
        with pytest.raises(ValueError, match=message):
            draw()


def test_options_outlast_a_goal_that_the_observation_shows():
    plain = gym.make("Compose/GoalGrid-v0", layout=["S...G"], obs_type="goal")
    env = OptionActions(plain, covering_options(plain, 2))
    env.reset(options={"goal": (0, 3)})
    (action,) = np.flatnonzero(env.action_masks()[4:]) + 4
    assert env.step(action)[1:3] == (-2, True)
