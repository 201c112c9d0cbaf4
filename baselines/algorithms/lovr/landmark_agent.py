"""What LOVR and LOVR+ share: a Phase I that learns landmarks, and storing them."""

from typing import Any

from baselines.agent_base.agent import Structure, gym_envs
from baselines.algorithms.flat_learners.q_learning import QLearning
from baselines.algorithms.lovr.landmark_structure import landmark_structure, landmarks_from
from compose_envs import Landmarks, _checks
from compose_envs.landmarks.landmark_values import LEARNING_RATE, PHASE_ONE_STEPS
from compose_envs.mdp.walks import discrete_sizes
from compose_envs.wrappers.extended import find_extended
from compose_envs.wrappers.reflection import ready_landmarks


class LandmarkAgent(QLearning):
    landmarks: Landmarks

    def run_phase_one(
        self, env: Any, landmarks: Any, steps: int, learning_rate: float | None, eta: float | None, seed: int | None
    ) -> None:
        """Sets `landmarks`, unless they are given with their values. A cover stops growing at `eta`."""
        name = type(self).__name__
        env = gym_envs(env, name)[0]
        discrete_sizes(env)
        if wrapper := find_extended(env):
            raise ValueError(f"{name} needs a plain env. Pass it without {type(wrapper).__name__}.")
        if isinstance(landmarks, Landmarks):
            self.refuse_phase_one_arguments(steps, learning_rate, self.cover_eta(landmarks, eta))
        else:
            places = ready_landmarks(env) if landmarks is None else landmarks
            landmarks = Landmarks.explore(env, places, steps, learning_rate, self.cover_eta(places, eta), seed)
        landmarks.check_fits(env)
        self.landmarks = landmarks

    def refuse_phase_one_arguments(self, steps: int, learning_rate: float | None, cover_eta: float | None) -> None:
        is_given = {
            "phase_one_steps": steps != PHASE_ONE_STEPS,
            "phase_one_learning_rate": learning_rate not in (None, LEARNING_RATE),
            "eta": cover_eta is not None,
        }
        for name in filter(is_given.get, is_given):
            _checks.no_effect(name, "these landmarks come with their values, so there is no Phase I")

    def cover_eta(self, places: Any, eta: float | None) -> float | None:
        return eta

    @property
    def phase_one_steps(self) -> int:
        return self.landmarks.steps

    def check_stored(self) -> None:
        if self.landmarks.q.shape[1:] != (self.row_index.block, self.n_primitives):
            raise ValueError("The saved landmarks do not fit the saved table.")

    def get_structure(self) -> Structure:
        return super().get_structure() | landmark_structure(self.landmarks)

    def set_structure(self, structure: Structure) -> None:
        super().set_structure(structure)
        self.landmarks = landmarks_from(structure, self.landmarks)
