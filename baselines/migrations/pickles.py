"""Reading pickles that name a module which has moved since, or that another version of NumPy wrote."""

import base64
import io
import pickle
from typing import Literal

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


def pickles_in(attributes: dict[str, object]) -> dict[str, str]:
    """Return the attributes of a model file that SB3 has pickled, as Base64."""
    dicts = {name: value for name, value in attributes.items() if isinstance(value, dict)}
    return {name: value[":serialized:"] for name, value in dicts.items() if ":serialized:" in value}


def unpickled(attributes: dict[str, object]) -> dict[str, object]:
    """Return the attributes of a model file that SB3 could not unpickle by itself."""
    pickles = {name: base64.b64decode(text) for name, text in pickles_in(attributes).items()}
    marks = [mark.encode() for mark in ("_frombuffer", *_MOVED)]
    return {name: _Unpickler(io.BytesIO(raw)).load() for name, raw in pickles.items() if any(m in raw for m in marks)}
