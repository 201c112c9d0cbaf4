"""Reading pickles that name a module which has moved since, or that another version of NumPy wrote."""

import base64
import io
import pickle
from typing import Any, Literal, TypeGuard

import numpy as np

_MOVED = {
    "baselines.algorithms.task_graph": "baselines.algorithms.maxq.task_graph",
    "baselines.algorithms.taxi_hierarchy": "baselines.algorithms.maxq.taxi_hierarchy",
    "baselines.deep.compositional_policy": "baselines.algorithms.cql.compositional_policy",
    "baselines.tabular.index": "baselines.tabular.row_index",
    "compose_envs.mdp.landmarks": "compose_envs.landmarks.landmark_values",
    "compose_envs.mdp.macros": "compose_envs.wrappers.macro_set",
}


def _array_from_buffer(
    buffer: bytes, dtype: np.dtype, shape: tuple[int, ...], order: Literal["C", "F"], axes: list[int] | None = None
) -> np.ndarray:
    """Since 2.3, NumPy pickles an array with permuted axes through an argument that earlier versions lack."""
    array = np.frombuffer(buffer, dtype)
    return array.reshape(shape, order=order) if axes is None else array.reshape(shape).transpose(axes)


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> object:
        if (module, name) == ("numpy._core.numeric", "_frombuffer"):
            return _array_from_buffer
        return super().find_class(_MOVED.get(module, module), name)


def is_pickled(value: object) -> TypeGuard[dict[str, str]]:
    return isinstance(value, dict) and ":serialized:" in value


def decoded(value: object) -> Any:
    """Return an attribute of a model file, unpickled if need be."""
    return _Unpickler(io.BytesIO(base64.b64decode(value[":serialized:"]))).load() if is_pickled(value) else value


def is_beyond_sb3(value: object) -> bool:
    """Tell whether SB3 could fail to unpickle an attribute by itself."""
    raw = base64.b64decode(value[":serialized:"]) if is_pickled(value) else b""
    return any(mark.encode() in raw for mark in ("_frombuffer", *_MOVED))
