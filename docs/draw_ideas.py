"""Draw the picture that opens each method's page, and write them all to docs/ideas/."""

from itertools import pairwise
from pathlib import Path

import gymnasium as gym
import matplotlib
import numpy as np
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Circle, FancyArrowPatch, Rectangle

from compose_envs import Landmarks, hitting_times, solve
from compose_envs.envs.office import PLACES
from compose_envs.grid.layout import MOVES
from compose_envs.options import hallway_options

IDEAS = Path(__file__).parent / "ideas"
WIDTH = 6.4  # inches. When that is shrunk to 360 pixels, 15-point text is still 12 pixels high
STYLE = {"font.size": 15, "axes.titlesize": 16, "axes.titlepad": 8, "text.color": "#22262e"}
INK, GREY, FLOOR = "#3b4050", "#8b909c", "#f3f2ee"
BLUE, ORANGE, GREEN, RED = "#1f6fb5", "#c9690a", "#0b7d5a", "#b3323a"


# Parts of pictures. A place is a (row, column), and rows count downwards.


def panels(height, rows=1, columns=1, **options):
    figure = Figure(figsize=(WIDTH, height), layout="constrained", facecolor="white")
    return figure, figure.subplots(rows, columns, **options)


def frame(axes, rows, columns, title=""):
    axes.set(xlim=(-0.6, columns - 0.4), ylim=(rows - 0.4, -0.6), aspect="equal", title=title)
    axes.set_axis_off()


def write(axes, place, text, **style):
    axes.text(*place[::-1], text, **{"ha": "center", "va": "center", "zorder": 6} | style)


def badge(axes, place, text, colour, shape="circle,pad=0.15", **style):
    box = {"boxstyle": shape, "facecolor": colour, "linewidth": 0}
    write(axes, place, text, color="white", weight="bold", bbox=box, **style)


def mark(axes, place, marker, colour=INK, size=11):
    axes.plot(*place[::-1], marker, color=colour, markersize=size, markeredgecolor="white", zorder=5, clip_on=False)


def arrow(axes, start, end, colour=INK, width=2.0, gaps=(0, 0), bend=0.0, **style):
    shape = {"arrowstyle": "-|>", "mutation_scale": 7 + 3 * width, "connectionstyle": f"arc3,rad={bend}"}
    line = {"color": colour, "linewidth": width, "shrinkA": gaps[0], "shrinkB": gaps[1], "zorder": 4}
    axes.add_patch(FancyArrowPatch(start[::-1], end[::-1], **shape, **line, **style))


def trail(axes, cells, colour, width=3.5, gap=9):
    """A line through the cells. Its arrowhead stops `gap` points short of the last."""
    cells = np.array(cells, float)
    shaft = np.vstack([cells[:-1], 0.9 * cells[-2] + 0.1 * cells[-1]])
    axes.plot(*shaft.T[::-1], color=colour, linewidth=width, solid_capstyle="round", zorder=4)
    arrow(axes, cells[-2], cells[-1], colour, width, (0, gap))


def shade(axes, cells, colour, alpha=1.0):
    for row, column in cells:
        square = Rectangle((column - 0.5, row - 0.5), 1, 1, facecolor=to_rgba(colour, alpha))
        square.set(edgecolor=colour if colour == INK else "white", linewidth=0.6)
        axes.add_patch(square)


def draw_map(axes, layout, title=""):
    frame(axes, *layout.shape, title)
    shade(axes, layout.cells, FLOOR)
    shade(axes, np.argwhere(layout.symbols == "#"), INK)
    axes.add_patch(Rectangle((-0.5, -0.5), *layout.shape[::-1], fill=False, edgecolor=INK, linewidth=1.5, zorder=3))
    for one, other in np.array(layout.thin_walls):
        middle, along = (one + other) / 2, (other - one)[::-1] / 2
        axes.plot(*np.transpose([middle - along, middle + along])[::-1], color=INK, linewidth=2.5)


def shortest_path(env, start, goal):
    """The cells of a shortest path on a plain grid. It goes straight on wherever it can."""
    layout, steps = env.unwrapped.layout, hitting_times(env, goal)
    states, action = [layout.index_of(start)], 0
    while steps[states[-1]] > 0:
        after = layout.neighbours[states[-1]]
        action = min([action, *range(len(MOVES))], key=lambda move: round(steps[after[move]]))
        states.append(after[action])
    return layout.cells[states]


def optimal_legs(env):
    """The cells of an optimal episode of a composite env, as one list for each stage of its task."""
    inner, policy = env.unwrapped, solve(env, gamma=0.9).policy
    before, _ = env.reset(seed=0)
    legs = [[inner.cell_of(inner.state)]]
    while True:
        after, _, terminated, *_ = env.step(policy[inner.state])
        legs[-1].append(inner.cell_of(inner.state))
        if terminated:
            return legs
        if (after["progress"] != before["progress"]).any():
            legs.append(legs[-1][-1:])
        before = after


# The pictures


def cq_l():
    figure, (parts, room) = panels(3.7, columns=2)
    env = gym.make("Compose/Room-v0", tasks=["A > B > C"], start=(6, 0))
    legs = optimal_legs(env)
    frame(parts, 8, 8, "A gate picks a module")
    draw_map(room, env.unwrapped.layout, "The task A > B > C")
    write(parts, (0.4, 3.5), "task and progress:\nA is done")
    arrow(parts, (1.3, 3.5), (2.4, 3.5))
    badge(parts, (3, 3.5), "gate", INK, "round,pad=0.4")
    write(parts, (7.2, 3.5), "one Q-table for each")
    mark(room, legs[0][0], "o", size=14)
    for goal, colour, column, leg in zip("ABC", [BLUE, ORANGE, GREEN], [0.8, 3.5, 6.2], legs, strict=True):
        link = {"colour": colour, "width": 4} if goal == "B" else {"colour": GREY, "width": 1.2}
        arrow(parts, (3.3, 3.5), (5.3, column), gaps=(4, 3), **link)
        badge(parts, (6, column), f"to {goal}", colour, "round,pad=0.4")
        trail(room, leg, colour)
        badge(room, leg[-1], goal, colour)
    return figure


def hmac():
    figure, axes = panels(4.3)
    length, colours = 5, [BLUE, ORANGE, GREEN]
    frame(axes, 6.2, 9.2, "The last two decisions become one macro")
    for episode in range(4):
        row, first, goal = 0.2 + 1.6 * episode, 3, 3 + length
        write(axes, (row, -0.4), f"Success {episode + 1}", ha="left")
        shade(axes, [(row, first + step) for step in range(length + 1)], FLOOR)
        mark(axes, (row, goal), "*", RED, 26)
        stops = [*range(first, goal - episode), goal]  # where the agent decides
        for start, end in pairwise(stops):
            is_macro = end - start > 1
            colour, width = (colours[episode - 1], 5) if is_macro else (GREY, 2)
            mark(axes, (row, start), "o")
            arrow(axes, (row, start), (row, end), colour, width, (5, 12 if end == goal else 5))
        if episode < len(colours):
            left, colour = stops[-3], colours[episode]
            axes.plot([left, left, goal, goal], row + np.array([0.3, 0.55, 0.55, 0.4]), color=colour, linewidth=2)
            write(axes, (row + 0.82, (left + goal) / 2), f"new macro {episode + 1}", color=colour, weight="bold")
    return figure


def lovr():
    figure, (before, after) = panels(3.9, columns=2)
    env = gym.make("Compose/GoalGrid-v0")
    layout, start, goal = env.unwrapped.layout, (0, 1), (10, 14)
    landmarks = Landmarks.solve(env, [(row, column) for row in (2, 7, 12) for column in (2, 7, 12)])
    nearest = landmarks.values[:, layout.index_of(goal)].argmax()
    target = layout.cell_of(landmarks.states[nearest])

    draw_map(before, layout, "Once: learn the way\nto each landmark")
    for state, cell in enumerate(layout.cells):
        shade(before, [cell], BLUE, 0.75 * 0.85 ** -landmarks.values[nearest, state])
    for route in [[(4, 1), (4, 10), (12, 10), target], [(0, 14), (12, 14), target], [(14, 0), (14, 12), target]]:
        trail(before, route, BLUE, 2.5, gap=6)

    draw_map(after, layout, "For a new goal: reflect,\nthen learn the rest")
    trail(after, [start, (0, 9), (12, 9), target], BLUE, 4, gap=6)
    trail(after, [target, (12, 14), goal], ORANGE, 3, gap=7)
    write(after, (4.5, 8.4), "reflect", color=BLUE, weight="bold", ha="right")
    mark(after, start, "o", size=13)
    mark(after, goal, "*", RED, 22)
    for axes in (before, after):
        for state in landmarks.states:
            mark(axes, layout.cell_of(state), "D", BLUE if state == landmarks.states[nearest] else GREY, 10)
    return figure


def flat_planner(axes):
    env = gym.make("Compose/Grid-v0", layout="room", legend=dict.fromkeys("ABC", "floor"), goal=(7, 7))
    layout, here, unknown = env.unwrapped.layout, (4, 0), (3, 4)
    draw_map(axes, layout, "Flat: walk to the\nnearest unknown")
    steps = hitting_times(env, here).round()
    shade(axes, layout.cells[steps < 5], BLUE, 0.25)
    for cell in layout.cells[steps == 5]:
        write(axes, cell, "?", color=BLUE, weight="bold")
    trail(axes, shortest_path(env, here, unknown), BLUE, gap=6)
    mark(axes, here, "o", size=14)


def subgoal_planner(axes):
    env = gym.make("Compose/Grid-v0", layout="room", legend=dict.fromkeys("ABC", "floor"), goal=(7, 7))
    subgoals = [(7, 3), (3, 7), (0, 0)]
    draw_map(axes, env.unwrapped.layout, "Subgoals: try the\nold ones first")
    for start, subgoal in pairwise([(4, 0), *subgoals]):
        trail(axes, shortest_path(env, start, subgoal), ORANGE)
        badge(axes, subgoal, "?", ORANGE)
    mark(axes, (4, 0), "o", size=14)


def macro_planner(axes):
    frame(axes, 8, 8, "Macros: try known\nsequences first")
    for row, label, colour, line in [(1.6, "worked here", INK, "-"), (5.8, "so try it here", GREEN, ":")]:
        write(axes, (row - 1.6, 3.5), label, color=colour, weight="bold")
        for column, action in zip([0.2, 2.4, 4.6], "203", strict=True):
            mark(axes, (row, column), "o", size=13)
            axes.plot([column, column + 1.6], [row, row], line, color=colour, linewidth=3)
            arrow(axes, (row, column + 1.6), (row, column + 2), colour, 3)
            write(axes, (row - 0.55, column + 1.1), action, color=colour)
            for sideways in (0.3, 1.1):
                arrow(axes, (row, column), (row + 1.5 - 0.4 * sideways, column + sideways), GREY, 1)
        mark(axes, (row, 6.9), "o", colour, 13)


def landmark_planner(axes):
    env = gym.make("Compose/FourRooms-v0", slip=0)
    layout, start, goal, corners = env.unwrapped.layout, (1, 3), (5, 10), [(1, 1), (1, 11), (11, 1), (11, 11)]
    draw_map(axes, layout, "Landmarks: plan only\nnear the route")
    to_corners = np.array([hitting_times(env, corner) for corner in corners])
    least_from_start = np.abs(to_corners - to_corners[:, [layout.index_of(start)]]).max(axis=0)
    to_goal = hitting_times(env, goal)
    shade(axes, layout.cells[least_from_start + to_goal <= to_goal[layout.index_of(start)] + 1e-6], RED, 0.25)
    trail(axes, shortest_path(env, start, goal), RED, 3, gap=7)
    for corner in corners:
        mark(axes, corner, "D", BLUE, 10)
    mark(axes, start, "o", size=13)
    mark(axes, goal, "*", RED, 20)


def planners():
    figure, grid = panels(7.6, rows=2, columns=2, gridspec_kw={"hspace": 0.06})
    for axes, draw in zip(grid.flat, [flat_planner, subgoal_planner, macro_planner, landmark_planner], strict=True):
        draw(axes)
    return figure


def options():
    figure, (one, both) = panels(3.9, columns=2)
    env = gym.make("Compose/FourRooms-v0", slip=0)
    layout, start, door, goal = env.unwrapped.layout, (5, 1), (3, 6), (7, 9)
    option = hallway_options(env)[0]
    draw_map(one, layout, "An option leads from\na room to its door")
    shade(one, layout.cells[option.initiation], BLUE, 0.2)
    for cell, action in zip(layout.cells[option.initiation], option.policy[option.initiation], strict=True):
        arrow(one, cell - 0.38 * MOVES[action], cell + 0.42 * MOVES[action], BLUE, 1)
    mark(one, door, "s", BLUE, 14)
    draw_map(both, layout, "Two decisions then\ncover 14 steps")
    trail(both, shortest_path(env, start, door), BLUE, gap=6)
    trail(both, shortest_path(env, door, goal), ORANGE, gap=7)
    mark(both, start, "o", size=14)
    mark(both, door, "s", BLUE, 14)
    mark(both, goal, "*", RED, 22)
    return figure


def reward_machines():
    figure, (machine, office) = panels(6.2, rows=2, height_ratios=[2.6, 9])
    env = gym.make("Compose/Office-v0", tasks=["coffee"])
    layout, legs = env.unwrapped.layout, optimal_legs(env)
    frame(machine, 2.4, 12, "The machine tracks how far the task has got")
    for column, name, colour in [(0.8, "empty", BLUE), (5.5, "coffee", ORANGE), (10.2, "done", GREEN)]:
        machine.add_patch(Circle((column, 0.7), 1.1, color=colour))
        write(machine, (0.7, column), name, color="white", weight="bold")
    for column, event, reward in [(3.15, "reach f", 0), (7.85, "reach g", 1)]:
        arrow(machine, (0.7, column - 1.2), (0.7, column + 1.2))
        write(machine, (0.2, column), event)
        write(machine, (1.25, column), f"pay {reward}")

    draw_map(office, layout)
    for leg, colour in zip(legs, [BLUE, ORANGE], strict=True):
        trail(office, leg, colour, 4, gap=12)
    for label, colour in [("f", ORANGE), ("g", GREEN)]:
        for cell in PLACES[label]:
            badge(office, cell, label, colour, "circle,pad=0.25")
    for cell in PLACES["n"]:
        write(office, cell, "n", color=RED, weight="bold")
    mark(office, legs[0][0], "o", size=15)
    figure.supxlabel("f: coffee      g: office      n: keep off", size=15)
    return figure


if __name__ == "__main__":
    IDEAS.mkdir(exist_ok=True)
    with matplotlib.rc_context(STYLE):
        for draw in (cq_l, hmac, lovr, planners, options, reward_machines):
            path = IDEAS / f"{draw.__name__.replace('_', '-')}.png"
            draw().savefig(path, dpi=110, bbox_inches="tight", metadata={"Software": None})
