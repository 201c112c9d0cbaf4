"""The algorithms that have a name, users' own, and how to build either on an env."""

import copy
import hashlib
import importlib
import inspect
import linecache
import os
import re
import sys
import types
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from baselines.zoo import python_text, user_code
from baselines.zoo.schema import Run
from compose_envs import _checks


class Algorithm(NamedTuple):
    target: str
    summary: str
    params: dict[str, Any] = {}


ALGORITHMS = {
    "q-learning": Algorithm("baselines:QLearning", "Q-learning or SARSA on a table"),
    "cq-l": Algorithm("baselines:CQLearning", "compositional Q-learning (Singh 1992)"),
    "hmac": Algorithm("baselines:HMAC", "hierarchical macro action chaining (Denis 2019)"),
    "lovr": Algorithm("baselines:LOVR", "landmark options via reflection (Denis 2019)"),
    "cq-l-plus": Algorithm("baselines:CQLearningPlus", "CQ-L with off-policy modules and a gate that sees position"),
    "hmac-plus": Algorithm("baselines:HMACPlus", "HMAC with replay, loop erasure and eviction"),
    "lovr-plus": Algorithm("baselines:LOVRPlus", "landmark bounds as initial values, and to prune actions"),
    "intra-option": Algorithm("baselines:IntraOptionQLearning", "intra-option Q-learning"),
    "action-repeat": Algorithm("baselines:ActionRepeat", "Q-learning with repeated actions as macros"),
    "ez-greedy": Algorithm("baselines:QLearning", "temporally extended ε-greedy", {"exploration": "ez-greedy"}),
    "counterfactual": Algorithm("baselines:CounterfactualQLearning", "Q-learning that is told the tasks' structure"),
    "all-goals": Algorithm("baselines:AllGoalsQLearning", "Q-learning for every goal at once"),
    "dyna-q": Algorithm("baselines:DynaQ", "Dyna-Q with a model carried across tasks"),
    "random": Algorithm("baselines:QLearning", "a uniformly random policy", {"epsilon": 1.0, "learning_rate": 0.0}),
    "smdp-dqn": Algorithm("baselines:SMDPDQN", "DQN with durations and masks"),
    "hmac-dqn": Algorithm("baselines:HMACDQN", "HMAC over DQN"),
    "lovr-dqn": Algorithm("baselines:LOVRDQN", "LOVR2 over DQN"),
    "uvfa": Algorithm("baselines:UVFA", "one DQN for all goals, pre-trained on landmarks"),
    "dqn": Algorithm("stable_baselines3:DQN", "SB3's DQN"),
    "ppo": Algorithm("stable_baselines3:PPO", "SB3's PPO"),
    "qrdqn": Algorithm("sb3_contrib:QRDQN", "sb3-contrib's QR-DQN"),
    "maskable-ppo": Algorithm("sb3_contrib:MaskablePPO", "sb3-contrib's MaskablePPO"),
}
_DOTTED_NAME = re.compile(r"[A-Za-z_]\w*(?:[.:][A-Za-z_]\w*)+")
_SMALLEST_FOR_CNN = 36  # pixels, in SB3's NatureCNN
_OURS_TO_SET = ("self", "policy", "env", "seed", "_init_setup_model")


def _split(algo: str) -> tuple[str, str]:
    if ":" not in algo and algo not in ALGORITHMS:
        raise ValueError(f"{_checks.unknown('algorithm', algo, ALGORITHMS)} For your own, write MODULE:NAME.")
    module, _, name = (ALGORITHMS[algo].target if algo in ALGORITHMS else algo).rpartition(":")
    return module, name


def file_of(algo: str, folder: Path) -> Path | None:
    """The user's file that `MODULE:NAME` names, in `folder` or the working directory."""
    module = _split(algo)[0]
    relative = module if module.endswith(".py") else module.replace(".", "/") + ".py"
    found = (path for path in (folder / relative, Path(relative)) if os.path.isfile(path))
    return None if algo in ALGORITHMS else next(found, None)


def folders_of(algo: str, folder: Path) -> list[Path]:
    """Where the user's modules may be: beside the algorithm, beside the config, or in the working directory."""
    path = file_of(algo, folder)
    return [place.resolve() for place in (*([path.parent] if path else []), folder, Path())]


def source_of(algo: str, folder: Path) -> str | None:
    """The text of a user's file. It travels with each run, since workers may not share a disk."""
    if (path := file_of(algo, folder)) is None:
        return None
    if (beside := str(path.parent.resolve())) not in sys.path:  # for what it imports, on this machine
        sys.path.append(beside)
    return path.read_text(encoding="utf-8-sig")


def _package_of(module: str) -> str:
    """Where the relative imports of the user's file start."""
    return "" if module.endswith(".py") else module.rpartition(".")[0]


def modules_named_by(run: Run) -> set[str]:
    """The modules that a run's config names, or that its algorithm's own file imports."""
    names = {env.id.partition(":")[0] for env in run.envs if ":" in env.id}
    names |= {python_text.module_in(name) for name in _DOTTED_NAME.findall(repr(run.params))}
    if run.given is None:
        module = _split(run.algo)[0]
        names |= {module} if run.source is None else user_code.imports_in(run.source, _package_of(module))
    return names


def describe(algorithm: Any) -> tuple[str, str | None]:
    """The `MODULE:NAME` of a class or function, and its source, by which a result folder knows it."""
    if not callable(algorithm):
        raise ValueError(f"An algorithm is an SB3 class or a function f(env, seed, total_steps), not {algorithm!r}.")
    name = f"{getattr(algorithm, '__module__', 'python')}:{getattr(algorithm, '__name__', type(algorithm).__name__)}"
    try:
        return name, inspect.getsource(algorithm)
    except (OSError, TypeError):  # typed at a prompt, or not plain Python
        return name, None


def resolve(algo: str, source: str | None = None) -> Any:
    module_name, name = _split(algo)
    if source is not None:
        module = _import_source(module_name, source)
    else:
        try:
            module = importlib.import_module(module_name)
        except ModuleNotFoundError as error:
            if not module_name.startswith(error.name or ""):
                raise
            raise ValueError(
                f"There is no module {module_name!r}, and no such file in the working directory."
            ) from None
    if not callable(found := getattr(module, name, None)):
        names = getattr(module, "__all__", None) or [n for n, v in vars(module).items() if callable(v) and n[0] != "_"]
        raise ValueError(f"In {module_name}: {_checks.unknown('name', name, names)}")
    return found


def _import_source(module_name: str, source: str) -> types.ModuleType:
    """Import the Python file that the user named, from its text."""
    key = user_code.ALGORITHM_PREFIX + hashlib.sha256(source.encode()).hexdigest()[:12]
    if key not in sys.modules:
        module = sys.modules[key] = types.ModuleType(key)
        module.__package__ = _package_of(module_name)
        module.__file__ = filename = module_name.removesuffix(".py") + ".py"
        linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
        try:
            exec(compile(source, filename, "exec"), vars(module))
        except BaseException:
            del sys.modules[key]
            raise
    return sys.modules[key]


def parameters(cls: type) -> list[str]:
    """What the constructor takes, through `**kwargs` to its base classes."""
    names: list[str] = []
    for base in cls.__mro__:
        if "__init__" in vars(base) and base is not object:
            found = inspect.signature(vars(base)["__init__"]).parameters.values()
            names += [p.name for p in found if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
            if not any(p.kind == p.VAR_KEYWORD for p in found):
                break
    return [name for name in dict.fromkeys(names) if name not in _OURS_TO_SET]


def _check_observations(space: spaces.Space) -> None:
    readable = spaces.Box | spaces.Discrete | spaces.MultiDiscrete | spaces.MultiBinary
    for part in space.values() if isinstance(space, spaces.Dict) else [space]:
        if not isinstance(part, readable):
            raise ValueError(
                f"SB3's networks cannot read a {type(part).__name__} observation. Give an env_wrapper that changes "
                "it, such as minigrid.wrappers.FlatObsWrapper or gymnasium.wrappers.FlattenObservation."
            )


def _policy_for(cls: Any, space: spaces.Space, params: dict[str, Any]) -> str:
    shape = space.shape or ()
    has_own_network = "features_extractor_class" in (params.get("policy_kwargs") or {})
    is_image = len(shape) == 3 and (has_own_network or sorted(shape)[1] >= _SMALLEST_FOR_CNN)
    kind = "MultiInput" if isinstance(space, spaces.Dict) else "Cnn" if is_image else "Mlp"
    return next((name for name in cls.policy_aliases if name.startswith((kind, "Table"))), f"{kind}Policy")


def _network(network: dict[str, Any], env: Any) -> dict[str, Any]:
    """`network` in a config stands for a `FrameCNN`. Its `background: true` is the grid without the agent."""
    from baselines.deep.networks import FrameCNN

    network = {
        _checks.choice("key of network", key, ["convs", "features_dim", "background"]): v for key, v in network.items()
    }
    if network.pop("background", False):
        grid = getattr(env.unwrapped, "envs", [env])[0].unwrapped
        frames = [grid.observation_at(cell) for cell in grid.layout.cells[:3]]
        network["background"] = np.median(frames, axis=0)
    return {"features_extractor_class": FrameCNN, "features_extractor_kwargs": network, "net_arch": []}


def is_sb3_class(algorithm: Any) -> bool:
    return isinstance(algorithm, type) and hasattr(algorithm, "policy_aliases")


def algorithm_of(run: Run) -> Any:
    return run.given or resolve(run.algo, run.source)


def build(run: Run, env: Any, seed: int, **overrides: Any) -> Any:
    """An SB3 model, on the CPU unless the parameters name a device."""
    from baselines.zoo import rl_zoo

    if not is_sb3_class(cls := algorithm_of(run)):
        raise ValueError(f"{run.algo} must be an SB3 algorithm class here. A plain function works in `bench`.")
    valid = parameters(cls)
    params = (ALGORITHMS[run.algo].params if run.algo in ALGORITHMS else {}) | run.params
    params = rl_zoo.model_arguments(copy.deepcopy(params), env.action_space)
    if callable(params.get("learning_rate")) and run.protocol not in ("train", "suite"):
        raise ValueError(f"A schedule needs one budget of steps, which the protocol {run.protocol} does not have.")
    params |= {name: value for name, value in overrides.items() if name in valid}
    for name in params:
        _checks.choice("parameter", name, [*valid, "policy", "network"])
    if "network" in params:
        params["policy_kwargs"] = params.get("policy_kwargs", {}) | _network(params.pop("network"), env)
    if "device" in valid:
        params.setdefault("device", "cpu")
    policy = params.pop("policy", None) or _policy_for(cls, env.observation_space, params)
    if "TablePolicy" not in cls.policy_aliases:
        _check_observations(env.observation_space)
    return cls(policy, env, seed=seed, **params)
