"""The action masks that a DQN has seen in training, by a digest of the observation."""

import hashlib

import numpy as np
import torch
from stable_baselines3.common.type_aliases import PyTorchObs

from baselines.agent_base.stored_agent import Structure

REMEMBERED_MASKS = 50_000


def observation_keys(batch: PyTorchObs) -> list[str]:
    """Keys are text, because SB3 writes a dictionary's keys into JSON when it saves."""
    parts = [batch[key] for key in sorted(batch)] if isinstance(batch, dict) else [batch]
    flat = torch.cat([part.reshape(len(part), -1).float() for part in parts], 1).cpu().numpy()
    return [hashlib.blake2b(row.tobytes(), digest_size=12).hexdigest() for row in flat]


def pack_masks(masks: dict[str, np.ndarray], ever_allowed: np.ndarray) -> Structure:
    keys = np.array([list(bytes.fromhex(key)) for key in masks], np.uint8)
    return {"mask_keys": keys, "masks": np.array(list(masks.values())), "ever_allowed": ever_allowed}


def unpack_masks(structure: Structure) -> tuple[dict[str, np.ndarray], np.ndarray]:
    keys = [key.tobytes().hex() for key in structure["mask_keys"]]
    return dict(zip(keys, structure["masks"], strict=True)), structure["ever_allowed"]
