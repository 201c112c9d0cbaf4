"""Landmarks as a part of an agent's parameters."""

import numpy as np

from baselines.agent_base.agent import Structure
from compose_envs.landmarks.landmark_values import Landmarks


def landmark_structure(landmarks: Landmarks) -> Structure:
    return {"landmark_states": landmarks.states, "landmark_q": landmarks.q, "landmark_steps": np.array(landmarks.steps)}


def landmarks_from(structure: Structure, own: Landmarks) -> Landmarks:
    """Another agent's landmarks, in place of `own`."""
    if structure["landmark_q"].shape[1:] != own.q.shape[1:]:
        raise RuntimeError("The table of landmark values does not fit this agent's states and actions.")
    states, steps = structure["landmark_states"].tolist(), int(structure["landmark_steps"])
    return Landmarks(states, structure["landmark_q"], steps, own.fingerprint)
