"""The arguments that a config may give to a class."""

import inspect

_OURS_TO_SET = ("self", "policy", "env", "seed", "_init_setup_model")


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
