"""PQN (Gallici et al. 2024) in one file, in the style of CleanRL. It is Q(λ) on many envs, without replay.

Rank it with:  compose-zoo bench pqn:learn --suite deep-goals-v1 --seeds 2 -p n_envs=64
"""

import numpy as np
import torch
from gymnasium import spaces
from torch import nn


def encode(space, batch):
    """Return a batch of observations as rows of floats, in which each whole number is one-hot."""
    if isinstance(space, spaces.Dict):
        return torch.hstack([encode(part, batch[key]) for key, part in space.items()])
    if isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
        sizes = np.ravel(space.n if isinstance(space, spaces.Discrete) else space.nvec)
        places = np.reshape(batch, (-1, len(sizes))) + sizes.cumsum() - sizes
        return torch.zeros(len(places), sizes.sum()).scatter_(1, torch.as_tensor(places), 1.0)
    return torch.as_tensor(batch, dtype=torch.float32).flatten(1)


class Agent(nn.Module):
    def __init__(self, observation_space, n_actions, width=128):
        super().__init__()
        self.observation_space = observation_space
        self.layers = nn.Sequential(
            nn.Linear(spaces.flatdim(observation_space), width),
            nn.LayerNorm(width),
            nn.ReLU(),
            nn.Linear(width, width),
            nn.LayerNorm(width),
            nn.ReLU(),
            nn.Linear(width, n_actions),
        )
        nn.init.zeros_(self.layers[-1].weight)  # random values would drown a rare reward

    def forward(self, inputs):
        return self.layers(inputs)

    def inputs(self, observations):
        return encode(self.observation_space, observations).to(self.layers[0].weight.device)

    @torch.no_grad()
    def predict(self, observations, deterministic=True):
        """With this method, which is as in SB3, the report also has the final policy's exact return."""
        return self(self.inputs(observations)).argmax(1).cpu().numpy(), None


def lambda_returns(rewards, dones, next_values, gamma, trace_decay):
    """The arguments are by [step, env]. As in CleanRL, a time limit counts as an ending."""
    returns = torch.zeros_like(rewards)
    later = next_values[-1]
    for step in reversed(range(len(rewards))):
        future = (1 - trace_decay) * next_values[step] + trace_decay * later
        later = returns[step] = rewards[step] + gamma * (1 - dones[step]) * future
    return returns


def learn(envs, seed, total_steps, rate=2e-3, gamma=0.9, trace_decay=0.7, rollout=8, batch_size=256, device="cpu"):
    """`envs` is a Gymnasium vector env, in which an episode that ends restarts within the same step."""
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    n_actions = envs.single_action_space.n
    agent = Agent(envs.single_observation_space, n_actions).to(device)
    optimizer = torch.optim.Adam(agent.parameters(), rate)

    latest = agent.inputs(envs.reset(seed=seed)[0])
    n_rollouts = total_steps // (rollout * envs.num_envs)
    for number in range(n_rollouts):
        progress = number / n_rollouts
        epsilon = np.interp(progress, [0, 0.3, 1], [1, 0.1, 0.02])
        optimizer.param_groups[0]["lr"] = rate * (1 - progress)

        # Play a few steps in every env.
        inputs = torch.zeros(rollout, *latest.shape, device=device)
        actions = torch.zeros(rollout, envs.num_envs, dtype=torch.long, device=device)
        rewards, dones, next_values = torch.zeros(3, rollout, envs.num_envs, device=device)
        with torch.no_grad():
            q = agent(latest)
            for step in range(rollout):
                explores = rng.random(envs.num_envs) < epsilon
                chosen = np.where(explores, rng.integers(n_actions, size=envs.num_envs), q.argmax(1).cpu().numpy())
                observations, reward, terminated, truncated, _ = envs.step(chosen)
                inputs[step] = latest
                actions[step] = torch.as_tensor(chosen)
                rewards[step] = torch.as_tensor(reward)
                dones[step] = torch.as_tensor(terminated | truncated)
                latest = agent.inputs(observations)
                q = agent(latest)
                next_values[step] = q.amax(1)

        # Fit the values of the actions that were taken to their returns, in two passes.
        targets = lambda_returns(rewards, dones, next_values, gamma, trace_decay).flatten()
        inputs, actions = inputs.flatten(0, 1), actions.flatten()
        for _ in range(2):
            for batch in torch.randperm(len(targets)).split(batch_size):
                taken = agent(inputs[batch]).gather(1, actions[batch, None]).squeeze(1)
                loss = nn.functional.mse_loss(taken, targets[batch])
                optimizer.zero_grad()
                loss.backward()
                optimizer.step()
    return agent
