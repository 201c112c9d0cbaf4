"""A flat Q-network for composite envs, in which each stage of each task has outputs of its own."""

from typing import Any

import torch
from gymnasium import spaces
from stable_baselines3.common.type_aliases import PyTorchObs
from stable_baselines3.dqn.policies import MultiInputPolicy, QNetwork
from torch import nn

from compose_envs import _checks

MAX_HEADS = 100_000


class StageQNetwork(QNetwork):
    """It adds the head of the present stage to the usual outputs. A stage is a task and a number of goals done.

    With the task as a mere input, a network is slow to learn that the same view calls for other actions in each stage.
    """

    def __init__(self, observation_space: spaces.Dict, **kwargs: Any) -> None:
        super().__init__(observation_space, **kwargs)
        self._stages_of_a_task = spaces.flatdim(observation_space["progress"]) + 1
        n_heads = spaces.flatdim(observation_space["task"]) * self._stages_of_a_task
        _checks.within_limit("stages of tasks", n_heads, MAX_HEADS)
        *_, last = self.q_net
        self.heads = nn.Embedding(n_heads, sum(weights.numel() for weights in last.parameters()))
        nn.init.zeros_(self.heads.weight)

    def forward(self, obs: PyTorchObs) -> torch.Tensor:
        assert isinstance(obs, dict)
        *layers, last = self.q_net
        hidden = self.extract_features(obs, self.features_extractor)
        for layer in layers:
            hidden = layer(hidden)
        stages = obs["task"].long().flatten() * self._stages_of_a_task + obs["progress"].sum(dim=1).long()
        heads = self.heads(stages).unflatten(1, (int(self.action_space.n), -1))
        weights, biases = heads[..., :-1], heads[..., -1]
        return last(hidden) + (weights * hidden[:, None]).sum(dim=2) + biases


class StagePolicy(MultiInputPolicy):
    def make_q_net(self) -> StageQNetwork:
        space = self.observation_space
        if not (isinstance(space, spaces.Dict) and {"task", "progress"} <= space.keys()):
            raise ValueError('StagePolicy needs the Dict of a composite env whose obs_type is "augmented".')
        return StageQNetwork(**self._update_features_extractor(self.net_args)).to(self.device)
