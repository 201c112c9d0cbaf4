"""What an agent stores, as parameters or in a file, and the arguments that it checks again when it is loaded."""

import copy
from collections.abc import Iterable
from typing import Any, TypeVar

import numpy as np
import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.type_aliases import GymEnv

from baselines.agent_base import constructor, model_files
from baselines.agent_base.model_files import File
from baselines.migrations import old_models
from compose_envs import _checks

A = TypeVar("A", bound="StoredAgent")
Structure = dict[str, np.ndarray]
Device = torch.device | str


class StoredAgent(BaseAlgorithm):
    is_always_on_cpu = False
    fixed_settings: tuple[str, ...] = ()  # the arguments of this class that `load` must not change
    _optional_structure: tuple[str, ...] = ()  # the parts of `get_structure` that the weights make sense without
    _is_at_file = False  # while saving or loading

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        """Return every argument of our agent's constructor, with its default."""
        return constructor.constructor_defaults(model_files.shipped_class(cls))

    def idle_arguments(self) -> dict[str, str]:
        """Return the arguments that can have no effect, given the others and the env, each with the reason."""
        return {}

    def _refuse_idle_arguments(self, names: Iterable[str]) -> None:
        """Raise if one of these is idle, and has been given another value than its default."""
        idle = self.idle_arguments()
        for name in names:
            if name in idle and not np.array_equal(getattr(self, name), self._defaults()[name]):
                _checks.no_effect(name, idle[name])

    def get_structure(self) -> Structure:
        """Return what gives the weights their meaning, such as the macros that the actions stand for."""
        return {}

    def set_structure(self, structure: Structure) -> None:
        """Take over another agent's, or raise RuntimeError, as torch does for weights that do not fit."""

    def _on_new_parameters(self, new_structure: bool) -> None:
        """This is called after `set_parameters`."""

    def get_parameters(self) -> dict[str, dict]:
        """Return SB3's parameters, and under `structure` any macros, landmarks, contexts and masks."""
        parameters = super().get_parameters()
        if not self._is_at_file and (structure := self.get_structure()):  # a file has it among the attributes
            parameters["structure"] = {name: torch.from_numpy(np.array(part)) for name, part in structure.items()}
        return parameters

    def set_parameters(self, load_path_or_dict: File | dict, exact_match: bool = True, device: Device = "auto") -> None:
        """Take over another agent's parameters. A file is read as `load` reads it, so you must trust it."""
        given = self._parameters_in(load_path_or_dict)
        if self._is_at_file:
            return super().set_parameters(given, exact_match, device)
        is_changed = False
        if isinstance(given, dict) and "structure" in given:
            before = copy.deepcopy(self.get_parameters())
            try:
                is_changed = self._set_all(given, exact_match, device)
            except (RuntimeError, ValueError):
                self._set_all(before, True, device)
                raise
        elif exact_match and (
            needed := [name for name in self.get_structure() if name not in self._optional_structure]
        ):
            raise ValueError(
                f"These parameters have no `structure` ({', '.join(needed)}), so this agent would misread them. Pass "
                "all of the other agent's get_parameters(), or exact_match=False to keep this agent's own structure."
            )
        else:
            super().set_parameters(given, exact_match, device)
        self._on_new_parameters(is_changed)

    def _parameters_in(self, source: File | dict) -> Any:
        """Return the parameters in a file of this kind of agent. Any other source is left for SB3 to read."""
        name = model_files.stored_name(type(self))
        if isinstance(source, dict) or model_files.read_attributes(source).get("agent_class") != name:
            return source
        # Without a seed and on the CPU, loading touches only the generator that new networks draw from.
        with torch.random.fork_rng(devices=[]):
            return model_files.loadable(type(self)).load(source, device="cpu", seed=None).get_parameters()

    def _set_all(self, parameters: dict, exact_match: bool, device: Device) -> bool:
        """Set the structure and the weights, and tell whether the structure has changed."""
        weights = dict(parameters)
        new = {name: part.cpu().numpy().copy() for name, part in weights.pop("structure", {}).items()}
        own = self.get_structure()
        is_same = own.keys() == new.keys() and all(np.array_equal(own[name], new[name]) for name in own)
        try:
            if not is_same:
                self.set_structure(new)
        except KeyError as error:
            raise RuntimeError(f"The structure does not fit this agent: it has no {error}.") from None
        super().set_parameters(weights, exact_match, device)
        return not is_same

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "_is_at_file"]

    def save(self, path: File, exclude: Iterable[str] | None = None, include: Iterable[str] | None = None) -> None:
        """Write the model as a zip file, which `load` opens. If that fails, an old file of that name stays whole."""
        self.format_version = model_files.FORMAT_VERSION
        self.agent_class = model_files.stored_name(type(self))
        self._is_at_file = True
        try:
            with model_files.written_whole(path, ".zip") as file:
                super().save(file, exclude, include)
        finally:
            self._is_at_file = False

    @classmethod
    def load(
        cls: type[A],
        path: File,
        env: GymEnv | str | None = None,
        device: Device = "auto",
        custom_objects: dict[str, object] | None = None,
        print_system_info: bool = False,
        force_reset: bool = True,
        **kwargs: Any,
    ) -> A:
        """Open a model, as in SB3. Its file holds pickles, so load only those that you trust."""
        replaced = custom_objects or {}
        stored = model_files.checked_attributes(path, cls)
        objects, new, retired = old_models.upgrade(stored, replaced, cls._defaults())
        saved = {name: value for name, value in (stored | new).items() if name not in retired}
        changes = constructor.changes_on_load(cls, cls._defaults(), saved, kwargs, replaced)
        attributes: dict[str, Any] = new | kwargs | changes
        if env is not None:
            attributes["n_envs"] = getattr(env, "num_envs", 1)
        device = "cpu" if cls.is_always_on_cpu else device
        model = super().load(path, None, device, objects, print_system_info, _is_at_file=True, **attributes)
        for name in retired:
            vars(model).pop(name, None)
        return cls._finish_loading(model, env, force_reset, changes, is_new_seed="seed" in kwargs | replaced)

    def _finish_loading(self: A, env: Any, force_reset: bool, changed: Iterable[str], is_new_seed: bool) -> A:
        self._is_at_file = False
        self._check_n_envs(self.n_envs)
        if env is not None:
            self.set_env(env, force_reset)
        self._refuse_idle_arguments(changed)
        if is_new_seed:
            self.set_random_seed(self.seed)
        else:  # an agent that has stored random numbers of its own goes on with them
            super().set_random_seed(self.seed)
        return self

    def _check_n_envs(self, n_envs: int) -> None:
        """Refuse a number of envs that the agent cannot learn on."""
