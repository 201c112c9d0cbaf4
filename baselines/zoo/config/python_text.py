"""Values that RL Zoo's YAML writes as Python, such as `dict(net_arch=[64], activation_fn=nn.ReLU)`.

The text is parsed and never evaluated. It may hold literals, `dict(...)` and the names of classes, and calls nothing.
"""

import ast
import importlib
import operator
from typing import Any

from compose_envs import _checks

MAX_CHARACTERS = 10_000
_SHORT_NAMES = {"nn": "torch.nn", "th": "torch", "optim": "torch.optim"}
_WHERE_BARE_NAMES_ARE = (
    "torch.nn",
    "torch.optim",
    "stable_baselines3",
    "stable_baselines3.common.buffers",
    "stable_baselines3.common.torch_layers",
    "stable_baselines3.common.sb2_compat.rmsprop_tf_like",
)
_ARITHMETIC = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}


class Name(str):
    """A name that stood in the text without quotes."""


def parse(key: str, text: str) -> Any:
    _checks.within_limit(f"characters in {key}", len(text), MAX_CHARACTERS)
    try:
        return _value(ast.parse(text.strip(), mode="eval").body)
    except (SyntaxError, ValueError, TypeError, ZeroDivisionError, RecursionError, MemoryError) as error:
        raise ValueError(f"Cannot read {key}: {getattr(error, 'msg', error)}.") from None


def _value(node: ast.expr | None) -> Any:
    match node:
        case ast.Constant(value=value):
            return value
        case ast.List(elts=items):
            return [_value(item) for item in items]
        case ast.Tuple(elts=items):
            return tuple(_value(item) for item in items)
        case ast.Dict(keys=keys, values=values):
            return dict(zip(map(_value, keys), map(_value, values), strict=True))
        case ast.Call(func=ast.Name(id="dict"), args=[], keywords=keywords) if all(k.arg for k in keywords):
            return {keyword.arg: _value(keyword.value) for keyword in keywords}
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_value(operand)
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _ARITHMETIC:
            operands = [_value(left), _value(right)]
            if not all(isinstance(operand, int | float) for operand in operands):
                raise ValueError("arithmetic is for numbers only. Write a list out in full")
            return _ARITHMETIC[type(op)](*operands)
        case ast.Name(id=name):
            return Name(name)
        case ast.Attribute(value=owner, attr=name) if isinstance(parent := _value(owner), Name):
            return Name(f"{parent}.{name}")
    shown = "**" if node is None else ast.unparse(node)
    raise ValueError(f"`{shown}` would have to be evaluated. Write literals, dict(...) and the names of classes")


def module_in(name: str) -> str:
    """Return the module of `package.module.Class` or `module:Class`."""
    first, dot, rest = name.replace(":", ".").rpartition(".")[0].partition(".")
    return _SHORT_NAMES.get(first, first) + dot + rest


def find_class(key: str, name: object, base: type) -> type:
    """Return the class that a config names. It must derive from `base`, so that a config cannot call just anything."""
    found = name
    if isinstance(name, str):
        modules = [module_in(name)] if module_in(name) else _WHERE_BARE_NAMES_ARE
        last = name.replace(":", ".").rpartition(".")[2]
        try:
            found = next(getattr(m, last) for m in map(importlib.import_module, modules) if hasattr(m, last))
        except (ModuleNotFoundError, StopIteration):
            raise ValueError(f"{key}: there is no class {str(name)!r}. Write it as package.module.Class.") from None
    if not (isinstance(found, type) and issubclass(found, base)):
        raise ValueError(f"{key} must name a subclass of {base.__name__}, and {name} is none.")
    return found
