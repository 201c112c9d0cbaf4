"""Write what comes from the code: a page for each env, and the pictures of the manual's examples."""

import inspect
from pathlib import Path

import gymnasium as gym

from baselines.agent_base.constructor import constructor_defaults
from baselines.zoo.commands.enjoy import save_video
from compose_envs import RewardMachine, options, solve
from compose_envs.mdp.unwrap import time_limit_of
from compose_envs.wrappers.video import wrap_primitive_steps

DOCS = Path(__file__).parent
IDS = [name for name in gym.registry if name.startswith("Compose/")]


def table(header, rows):
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in [header, ["---"] * len(header), *rows])


def description(env_id, cls):
    """Of the ids that share a class, the first has its docstring."""
    first = next(other for other in IDS if gym.spec(other).entry_point == gym.spec(env_id).entry_point)
    name = first.removeprefix("Compose/")
    return inspect.cleandoc(cls.__doc__) if first == env_id else f"The rest is as in [`{name}`]({name}.md)."


def env_page(env_id):
    name, env = env_id.removeprefix("Compose/"), gym.make(env_id)
    cls, spec = type(env.unwrapped), gym.spec(env_id)
    facts = [
        ("Make", f'`gym.make("compose_envs:{env_id}")`'),
        ("Observations", f"`{env.observation_space}`"),
        ("Actions", f"`{env.action_space}`"),
        ("Arguments", ", ".join(f"`{argument}`" for argument in constructor_defaults(cls))),
        *(("Set by this id", f"`{key}={value!r}`") for key, value in spec.kwargs.items()),
    ]
    if limit := time_limit_of(env):
        optimum = solve(env, horizon=limit).start_value
        facts += [
            ("Time limit", f"{limit} primitive steps"),
            ("Exact optimal return", f"{optimum:,.3f}"),
        ]
    for wrapper in spec.additional_wrappers:
        arguments = ", ".join(f"{key}={value!r}" for key, value in wrapper.kwargs.items() if value is not None)
        facts.append(
            ("Wrapper", f"[`{wrapper.name}(env, {arguments})`](../wrappers.md). Arguments go to the inner env.")
        )
    return f"# {name}\n\n![{name}]({name}.gif)\n\n{table(['', ''], facts)}\n\n{description(env_id, cls)}\n"


def animate(env_id):
    """Extended actions for the first few decisions, then an optimal policy. Doom walks forward."""
    env = gym.make(env_id, render_mode="rgb_array")
    env, camera = wrap_primitive_steps(env, gym.wrappers.RenderCollection)
    policy = solve(env, 0.99).policy if hasattr(env.unwrapped, "mdp") else None
    if "GoalGridReflect" in env_id:
        env.reset(), env.set_goal(env.unwrapped.index_of(env.unwrapped.goal))
    has_tasks = env.has_wrapper_attr("task_set")
    _, info = env.reset(seed=4, options={"task": len(env.unwrapped.tasks) - 1} if has_tasks else None)
    for decision in range(20 if policy is None else 120):
        action = (env.action_space.n - 1 if "Macro" in env_id else 2) if policy is None else policy[env.unwrapped.state]
        has_extended = policy is not None and gym.spec(env_id).additional_wrappers
        if has_extended and decision < 3 and any(extended := info.get("action_mask", ())[4:]):
            action = 4 + action if "Macro" in env_id else 4 + int(extended.argmax())
        *_, terminated, truncated, info = env.step(action)
        if terminated or truncated:
            break
    env.close()
    return camera.frame_list


def write_envs():
    (DOCS / "envs").mkdir(exist_ok=True)
    for env_id in IDS:
        name = env_id.removeprefix("Compose/")
        (DOCS / "envs" / f"{name}.md").write_text(env_page(env_id), encoding="utf-8")
        save_video(animate(env_id), DOCS / "envs" / f"{name}.gif", 5)


def draw_machine():
    """The first example of reward-machines.md."""
    edges = [
        ("empty", "empty", "!f&!n", 0),
        ("empty", "coffee", "f&!n", 0),
        ("coffee", "coffee", "!g&!n", 0),
        ("coffee", "done", "g&!n", 1),
    ]
    RewardMachine(edges, initial="empty", terminal=["done"], name="fetch coffee").draw(DOCS / "machine.png")


def draw_eigenoption():
    """The first example of options.md."""
    rooms = gym.make("Compose/FourRooms-v0", slip=0)
    options.draw_option(rooms, options.eigenoptions(rooms, 1)[0], DOCS / "option.png")


if __name__ == "__main__":
    write_envs()
    draw_machine()
    draw_eigenoption()
