"""Reading pickles that name a module which has moved since, or that another version of NumPy wrote."""

import base64
import io
import pickle
from typing import Any

import numpy as np

_MOVED = {
    "baselines.algorithms.task_graph": "baselines.algorithms.maxq.task_graph",
    "baselines.algorithms.taxi_hierarchy": "baselines.algorithms.maxq.taxi_hierarchy",
    "baselines.deep.compositional_policy": "baselines.algorithms.cql.compositional_policy",
    "baselines.tabular.index": "baselines.tabular.row_index",
    "compose_envs.mdp.landmarks": "compose_envs.landmarks.landmark_values",
    "compose_envs.mdp.macros": "compose_envs.wrappers.macro_set",
}


def _array_from_buffer(buffer: Any, dtype: Any, shape: Any, order: Any, axes: Any = None) -> np.ndarray:
    """Since 2.3, NumPy pickles an array with permuted axes through an argument that earlier versions lack."""
    array = np.frombuffer(buffer, dtype)
    return array.reshape(shape, order=order) if axes is None else array.reshape(shape).transpose(axes)


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("numpy._core.numeric", "_frombuffer"):
            return _array_from_buffer
        return super().find_class(_MOVED.get(module, module), name)


def unpickled(attributes: dict[str, Any]) -> dict[str, Any]:
    """Return the attributes of a model file that SB3 could not unpickle by itself."""
    pickles = {
        name: base64.b64decode(value[":serialized:"])
        for name, value in attributes.items()
        if isinstance(value, dict) and ":serialized:" in value
    }
    marks = [mark.encode() for mark in ("_frombuffer", *_MOVED)]
    ours = {name: raw for name, raw in pickles.items() if any(mark in raw for mark in marks)}
    return {name: _Unpickler(io.BytesIO(raw)).load() for name, raw in ours.items()}
