"""`train`, `enjoy` and RL Zoo's YAML."""

import re
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import RecurrentPPO
from stable_baselines3 import DQN, PPO, HerReplayBuffer
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecNormalize

from baselines import QLearning
from baselines.zoo.commands import enjoy
from baselines.zoo.config import algorithm_names, python_text, rl_zoo
from baselines.zoo.config.schema import Run
from baselines.zoo.results.trained_model import Trained
from baselines.zoo.run import execution
from baselines.zoo.run.measuring import playing

LAYOUT = ["S..", "..G"]
GRID = "--env Compose/Grid-v0 --env-arg layout=[S..,..G] --env-arg max_episode_steps=7"


def steps_of(checkpoints):
    return sorted(int(re.findall(r"\d+", path.stem)[0]) for path in checkpoints.glob("*.zip"))


def train_with(command, algo, text, env="Compose/Grid-v0"):
    Path("zoo.yml").write_text(f"{env}:\n" + "".join(f"  {line}\n" for line in text.strip().splitlines()))
    assert command(f"train --algo {algo} --env {env} --config zoo.yml") == 0
    (run,) = Path("runs", algo).iterdir()
    return run


@pytest.mark.parametrize("algo", ["hmac", "lovr", "dqn", "ppo", "qrdqn", "maskable-ppo", "hmac-dqn"])
def test_enjoy_plays_what_the_saved_model_plays(command, capsys, monkeypatch, algo):
    steps = "2e4" if algo in ("hmac", "lovr") else "128 -p n_steps=64" if "ppo" in algo else "150"
    assert command(f"train --algo {algo} {GRID} --steps {steps}") == 0
    run = Path("runs", algo, "grid-v0_1")
    assert list(run.glob("tensorboard/*/events*"))
    model = Trained(run).load()
    env = playing.env_for(
        model, gym.make("Compose/Grid-v0", layout=LAYOUT, max_episode_steps=7, render_mode="rgb_array")
    )
    (state, _), total, done = env.reset(), 0, False
    while not done:
        state, reward, *ended, _ = env.step(model.predict(state, deterministic=True)[0])
        total, done = total + reward, any(ended)
    films, save_video = [], enjoy.save_video
    monkeypatch.setattr(enjoy, "save_video", lambda frames, *more: films.append(frames) or save_video(frames, *more))
    assert command(f"enjoy {run} --episodes 2") == 0
    assert f"Returns: {total:g}, {total:g}\n" in capsys.readouterr().out
    assert len(films[0]) == 2 * (1 - total)  # the start, and each primitive step
    assert np.array_equal(films[0][-1], env.render())
    assert (run / "enjoy.gif").read_bytes().startswith(b"GIF")
    assert total == -3 or algo not in ("hmac", "lovr")


@pytest.mark.parametrize("algo", ["q-learning", "smdp-dqn", "dqn", "ppo -p n_steps=16 -p batch_size=16"])
def test_checkpoints_count_primitive_steps_and_training_goes_on_from_one(command, capsys, algo):
    env = "--env Compose/GridMacro-v0 --env-arg layout=[S...G] --env-arg max_episode_steps=20"
    assert command(f"train --algo {algo} {env} --steps 400 --checkpoint-every 100") == 0
    (run,) = Path("runs").glob("*/*")
    longest = max(map(len, gym.make("Compose/GridMacro-v0").macros))
    taken = steps_of(run / "checkpoints")
    assert [steps // 100 for steps in taken] == [1, 2, 3, 4]
    assert all(steps % 100 < longest for steps in taken)
    second = run / "checkpoints" / f"model_{taken[1]}_steps.zip"
    assert command(f"enjoy {second} --episodes 1") == 0
    assert second.with_suffix(".gif").exists()
    assert command(f"train --resume {second} --checkpoint-every 100") == 0
    assert [steps // 100 for steps in steps_of(run.with_name("gridmacro-v0_2") / "checkpoints")] == [3, 4]
    for flags, message in (("", "larger --steps"), ("--algo hmac", "not hmac"), ("-p gamma=1", "own config")):
        assert command(f"train --resume {run} {flags}") == 2
        assert message in capsys.readouterr().err


def test_our_own_algorithms_are_stored_under_their_public_names(command):
    inner_name = f"{QLearning.__module__}:QLearning"
    assert command(f"train --algo {inner_name} {GRID} --steps 10") == 0
    (run,) = Path("runs").glob("*/*")
    assert Trained(run).run.algo == "baselines:QLearning"
    assert command(f"train --resume {run} --algo {inner_name} --steps 20") == 0
    assert algorithm_names.describe(QLearning) == ("baselines:QLearning", None)


def test_a_resumed_table_starts_from_the_checkpoints_values(command):
    assert command("train --algo q-learning --env Compose/Grid-v0 --steps 3000 --checkpoint-every 1000") == 0
    checkpoint = "runs/q-learning/grid-v0_1/checkpoints/model_2000_steps.zip"
    assert command(f"train -i {checkpoint} --steps 2001") == 0
    paths = checkpoint, "runs/q-learning/grid-v0_2/model", "runs/q-learning/grid-v0_1/model"
    saved, resumed, later = (QLearning.load(path).q_table for path in paths)
    assert (saved != resumed).sum() <= 1 < (saved != later).sum()


@pytest.mark.parametrize(
    ("algo", "params"), [("ppo", {"n_steps": 64}), ("dqn", {}), ("smdp-dqn", {}), ("q-learning", {})]
)
def test_every_arm_gets_the_same_primitive_steps(algo, params, monkeypatch):
    taken = []
    monkeypatch.setattr(playing, "play", lambda *_: (0.0, []))
    step = gym.wrappers.TimeLimit.step
    monkeypatch.setattr(gym.wrappers.TimeLimit, "step", lambda env, action: taken.append(1) or step(env, action))
    params = params | ({"compiled": False} if algo == "q-learning" else {})
    run = Run(protocol="train", env="Compose/GridMacro-v0", algo=algo, params=params, settings={"steps": 500})
    assert 500 <= execution.execute(run, 0).metrics["steps"] == len(taken) < 510


def test_rl_zoo_keys_reach_the_model_and_its_envs(command):
    run = train_with(
        command,
        "ppo",
        """
n_timesteps: !!float 128
policy: 'MlpPolicy'
n_envs: 2
n_steps: 32
gamma: 0.9
learning_rate: lin_1e-3
normalize: "{'norm_obs': True, 'norm_reward': False}"
frame_stack: 2
env_kwargs: {max_episode_steps: 30}
env_wrapper:
  - gymnasium.wrappers.TimeAwareObservation
  - gymnasium.wrappers.ClipReward: {min_reward: 0, max_reward: 0.5}
policy_kwargs: "dict(net_arch=dict(pi=[8], vf=[2 * 3]), activation_fn=nn.ELU, optimizer_class=th.optim.SGD)"
""",
        "CartPole-v1",
    )
    model = PPO.load(run / "model")
    assert (model.n_envs, model.num_timesteps, model.lr_schedule(0.5)) == (2, 128, pytest.approx(5e-4))
    assert (model.policy.activation_fn, model.policy.net_arch) == (torch.nn.ELU, {"pi": [8], "vf": [6]})
    assert type(model.policy.optimizer) is torch.optim.SGD
    env = gym.wrappers.TimeAwareObservation(gym.make("CartPole-v1", max_episode_steps=30))
    normalizer = VecNormalize.load(run / "model.vecnormalize.pkl", DummyVecEnv([lambda: env]))
    assert (normalizer.gamma, normalizer.obs_rms.count) == (0.9, pytest.approx(130, abs=0.1))
    normalizer.training, envs = False, VecFrameStack(normalizer, 2)
    envs.seed(0), envs.reset()
    observations, steps, done = envs.reset(), 0, False
    while not done:
        observations, _, (done,), _ = envs.step(model.predict(observations, deterministic=True)[0])
        steps += 1
    assert enjoy.enjoy(run, 1, 0, None)[0] == [steps / 2]
    assert command(f"train --resume {run} --steps 192") == 0
    assert (
        VecNormalize.load(
            run.with_name("cartpole-v1_2") / "model.vecnormalize.pkl", DummyVecEnv([lambda: env])
        ).obs_rms.count
        > 190
    )


def test_hindsight_replay_by_name(command):
    text = """
n_timesteps: 40
learning_starts: 20
train_freq: [1, episode]
env_kwargs: {obs_type: goal, max_episode_steps: 10}
replay_buffer_class: HerReplayBuffer
replay_buffer_kwargs: "dict(n_sampled_goal=2)"
"""
    run = train_with(command, "dqn", text)
    model = DQN.load(run / "model", gym.make("Compose/Grid-v0", obs_type="goal"))
    assert (type(model.replay_buffer), model.replay_buffer.n_sampled_goal) == (HerReplayBuffer, 2)
    assert command(f"enjoy {run} --episodes 1") == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dict(a=open('made', 'w'))", "would have to be evaluated"),
        ("__import__('os').mkdir('made')", "would have to be evaluated"),
        ("dict(activation_fn=os.mkdir)", "subclass of Module"),
        ("dict(activation_fn=nn.RELU)", "no class 'nn.RELU'"),
        ("dict(net_arch=[8] * 10**9)", "would have to be evaluated"),
        ("dict(net_arch=[8", "Cannot read policy_kwargs"),
        ("[8]", "must be a mapping"),
        ("(" * 5000, "Cannot read"),
        ("x" * (python_text.MAX_CHARACTERS + 1), "limit"),
    ],
    ids=lambda value: value[:20],
)
def test_python_text_is_never_run(text, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match=message):
        rl_zoo.mapping("policy_kwargs", text)
    assert not list(tmp_path.iterdir())


def test_ids_of_other_packages(command, capsys):
    text = "n_timesteps: 16\nn_steps: 16\nbatch_size: 16\nenv_wrapper: minigrid.wrappers.ImgObsWrapper"
    assert command(f"enjoy {train_with(command, 'ppo', text, 'MiniGrid-Empty-5x5-v0')} --episodes 1") == 0
    Path("own_envs.py").write_text(
        "import gymnasium as gym\n"
        "class Once(gym.Env):\n"
        "    observation_space = action_space = gym.spaces.Discrete(2)\n"
        "    def reset(self, seed=None, options=None): return 0, {}\n"
        "    def step(self, action): return 1, 7.0 * action, True, False, {}\n"
        "gym.register('Once-v0', Once)\n"
    )
    assert command("train --algo q-learning --env Once-v0 --gym-packages own_envs --steps 200") == 0
    assert Trained(Path("runs/q-learning/once-v0_1")).run.env.id == "own_envs:Once-v0"
    assert command("enjoy runs/q-learning/once-v0_1 --episodes 1") == 0
    assert "Returns: 7\nNo video" in capsys.readouterr().out


def test_a_recurrent_policy_keeps_its_state_through_an_episode(monkeypatch):
    env = gym.make("Compose/Grid-v0", max_episode_steps=3)
    model, calls = RecurrentPPO("MlpLstmPolicy", env, policy_kwargs={"lstm_hidden_size": 4}), []
    predict = model.policy.predict

    def spy(observation, state, episode_start, deterministic):
        calls.append((state is None, bool(episode_start[0])))
        return predict(observation, state, episode_start, deterministic)

    monkeypatch.setattr(model.policy, "predict", spy)
    playing.play(model, env), playing.play(model, env)
    assert calls == [(True, True), (False, False), (False, False)] * 2


@pytest.mark.parametrize("algo", ["uvfa", "lovr-dqn"])
def test_an_agent_with_its_own_wrapper_is_enjoyed_under_a_stack_and_a_normalizer(command, algo):
    pixels = (
        "--env-arg obs_type=pixels --env-arg cell_pixels=3 -p policy=MlpPolicy -p landmarks=2 -p phase_one_epochs=1"
    )
    stack = "-p n_envs=2 -p frame_stack=2 -p normalize=true -p buffer_size=99"
    assert command(f"train --algo {algo} {GRID} --steps 20 {pixels} {stack}") == 0
    (run,) = Path("runs", algo).iterdir()
    assert command(f"enjoy {run} --episodes 1") == 0
    assert (run / "enjoy.gif").exists()
