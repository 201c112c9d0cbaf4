"""What the agents with landmarks share: a Phase I that learns them, and storing them."""

from collections.abc import Iterable

import numpy as np
from stable_baselines3.common.type_aliases import GymEnv

from baselines.algorithms.flat_learners.q_learning import QLearning
from baselines.rules import find_extended, gym_envs, make_env
from compose_envs import Landmarks, _checks
from compose_envs.landmarks.landmark_values import LEARNING_RATE, PHASE_ONE_STEPS
from compose_envs.mdp.walks import discrete_sizes
from compose_envs.wrappers.reflection import ready_landmarks

Selection = int | str | Iterable[int | tuple[int, int]]  # the size of a cover, "all", or states or cells
Places = Landmarks | Selection | None


def landmark_structure(landmarks: Landmarks) -> dict[str, np.ndarray]:
    return {"landmark_states": landmarks.states, "landmark_q": landmarks.q, "landmark_steps": np.array(landmarks.steps)}


def landmarks_from(structure: dict[str, np.ndarray], own: Landmarks) -> Landmarks:
    """Return another agent's landmarks, to take the place of `own`."""
    q = structure["landmark_q"]
    if q.shape[1:] != own.q.shape[1:]:
        raise RuntimeError("The table of landmark values does not fit this agent's states and actions.")
    return Landmarks(structure["landmark_states"].tolist(), q, int(structure["landmark_steps"]), own.fingerprint)


class LandmarkAgent(QLearning):
    landmarks: Landmarks

    def run_phase_one(
        self, env: GymEnv | str, places: Places, steps: int, rate: float | None, eta: float | None, seed: int | None
    ) -> GymEnv:
        """Learn `landmarks`, unless they are given with their values. Return the env, made if it was an id."""
        name = type(self).__name__
        made = make_env(env)
        plain = gym_envs(made, name)[0]
        discrete_sizes(plain)
        if wrapper := find_extended(plain):
            raise ValueError(f"{name} needs a plain env. Pass it without {type(wrapper).__name__}.")
        places = ready_landmarks(plain) if places is None else places
        eta = self.cover_eta(places, eta)
        if isinstance(places, Landmarks):
            self.refuse_phase_one_arguments(steps, rate, eta)
            self.landmarks = places
        else:
            self.landmarks = Landmarks.explore(plain, places, steps, rate, eta, seed)
        self.landmarks.check_fits(plain)
        return made

    def refuse_phase_one_arguments(self, steps: int, learning_rate: float | None, cover_eta: float | None) -> None:
        is_given = {
            "phase_one_steps": steps != PHASE_ONE_STEPS,
            "phase_one_learning_rate": learning_rate not in (None, LEARNING_RATE),
            "eta": cover_eta is not None,
        }
        for name in filter(is_given.get, is_given):
            _checks.no_effect(name, "these landmarks come with their values, so there is no Phase I")

    def cover_eta(self, places: Places, eta: float | None) -> float | None:
        """Return the η at which a cover stops growing."""
        return eta

    @property
    def phase_one_steps(self) -> int:
        return self.landmarks.steps

    def check_stored(self) -> None:
        if self.landmarks.q.shape[1:] != (self.row_index.block, self.n_primitives):
            raise ValueError("The saved landmarks do not fit the saved table.")

    def get_structure(self) -> dict[str, np.ndarray]:
        return super().get_structure() | landmark_structure(self.landmarks)

    def set_structure(self, structure: dict[str, np.ndarray]) -> None:
        super().set_structure(structure)
        self.landmarks = landmarks_from(structure, self.landmarks)
