import os
import shutil
import subprocess
import tempfile
import threading
import uuid
import weakref
from typing import Any

import gymnasium as gym
import numpy as np

from compose_envs import _checks
from compose_envs.envs import doom_guard

_BUTTONS = {
    "deadly_corridor": ("MOVE_LEFT", "MOVE_RIGHT", "MOVE_FORWARD", "ATTACK"),
    "my_way_home": ("TURN_LEFT", "TURN_RIGHT", "MOVE_FORWARD", "ATTACK"),
}
_WIDTH, _HEIGHT = 60, 45
# The engine's clock goes back to 0 when the vest is reached, but its living reward counts every tic. So it is given one
# that dwarfs all others, and that is taken out again. A power of two does not round them.
_PAY_FOR_A_TIC = 2.0**20
_changing_folder = threading.Lock()  # all threads share the working folder


def _shut_down(game: Any, guard: subprocess.Popen, folder: str, owner: int) -> None:
    if os.getpid() == owner:  # a forked child must leave its parent's engine alone
        game.close()
        shutil.rmtree(folder, ignore_errors=True)
        guard.kill()
        guard.wait()


class DoomEnv(gym.Env, gym.utils.EzPickle):
    """Reach the vest in a ViZDoom scenario, from one 60×45 RGB frame. It runs headless, and needs the `doom` extra.

    `info` has `is_success`, `death` and `timeout`, the `tics` that the step took, and its `native_reward`. A timeout is
    a truncation, with a real frame. The engine shows nothing after an ending, so the last frame is repeated there.
    After a macro, `tics` and `native_reward` are those of its last primitive step.

    ## Actions
    Deadly Corridor: 0 strafe left, 1 strafe right, 2 forward, 3 shoot. In My Way Home, 0 and 1 turn.

    ## Rewards
    With `reward="penalty"`, -1 a step. With `"native"`, the scenario's own, which pays 1000 for the vest in Deadly
    Corridor and 1 in My Way Home. Death takes `death_cost` off either. `native_reward` always has the scenario's own
    cost of death.

    ## Arguments
    - `skill`: 1 to 5. At 5, which the scenario ships with, walking forward never reaches the vest.
    - `frame_skip`: tics in a step. With 14, the corridor is about as long as the thesis's macro of 12 forwards.
    - `death_cost`: 100 by default. With 0, as in the thesis, an early death pays under the action penalty.
    - `reward`: `"penalty"` or `"native"`.
    - `timeout`: tics in an episode (4,200).
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 3}

    def __init__(
        self,
        scenario: str = "deadly_corridor",
        skill: int = 1,
        frame_skip: int = 14,
        death_cost: float = 100.0,
        reward: str = "penalty",
        timeout: int = 4200,
        render_mode: str | None = None,
    ) -> None:
        gym.utils.EzPickle.__init__(self, scenario, skill, frame_skip, death_cost, reward, timeout, render_mode)
        self.scenario = _checks.choice("scenario", scenario, _BUTTONS)
        self.skill = _checks.count("skill", skill, 1, 5)
        self.frame_skip = _checks.count("frame_skip", frame_skip)
        self.death_cost = _checks.number("death_cost", death_cost, 0)
        self.reward = _checks.choice("reward", reward, ["penalty", "native"])
        self.timeout = _checks.count("timeout", timeout)
        self.render_mode = _checks.choice("render_mode", render_mode, [None, "rgb_array"])
        self._vizdoom = _checks.require("vizdoom", "doom")
        self.action_names = tuple(name.lower().removeprefix("move_") for name in _BUTTONS[scenario])
        self.action_space = gym.spaces.Discrete(4)
        self.observation_space = gym.spaces.Box(0, 255, (_HEIGHT, _WIDTH, 3), np.uint8)
        self._game: Any = None
        self._screen = np.zeros((120, 160, 3), np.uint8)
        self._tics = 0

    @property
    def max_steps(self) -> int:
        """The steps in an episode that times out."""
        return -(-self.timeout // self.frame_skip)

    def __getstate__(self) -> dict[str, Any]:
        if self._game is not None:
            raise TypeError(
                "A running Doom env cannot be copied or pickled: its state is in the engine's own process. Make "
                "another with gym.make(env.spec), or close this one first."
            )
        return super().__getstate__()

    def _start_engine(self) -> None:
        vizdoom, folder = self._vizdoom, os.path.join(tempfile.gettempdir(), f"compose-doom-{uuid.uuid4().hex[:12]}")
        game = vizdoom.DoomGame()
        # It also runs at exit, and so after an exception or Ctrl-C. If Python is killed, the guard stands in.
        self._stop_engine = weakref.finalize(self, _shut_down, game, doom_guard.start(folder), folder, os.getpid())
        os.mkdir(folder, 0o700)  # only now, so that it is never without its guard
        game.load_config(os.path.join(vizdoom.scenarios_path, f"{self.scenario}.cfg"))
        game.set_doom_config_path(os.path.join(folder, "vizdoom.ini"))
        game.set_window_visible(False)
        game.set_screen_resolution(vizdoom.ScreenResolution.RES_160X120)
        game.set_screen_format(vizdoom.ScreenFormat.RGB24)
        game.set_available_buttons([getattr(vizdoom.Button, name) for name in _BUTTONS[self.scenario]])
        game.set_doom_skill(self.skill)
        game.set_episode_timeout(0)  # the engine's own timeout leaves no frame
        self._native_death_cost = game.get_death_penalty()
        self._native_living_reward = game.get_living_reward()
        game.set_living_reward(_PAY_FOR_A_TIC)
        with _changing_folder:
            here = os.getcwd()
            os.chdir(folder)  # the engine makes a folder wherever it starts
            try:
                game.init()
            finally:
                os.chdir(here)
        doom_guard.unlink_shared_memory(doom_guard.engine_in(folder))
        self._game = game

    def _look(self) -> np.ndarray:
        from PIL import Image

        if (state := self._game.get_state()) is not None:
            self._screen = state.screen_buffer
        return np.array(Image.fromarray(self._screen).resize((_WIDTH, _HEIGHT), Image.Resampling.BOX))

    def reset(self, *, seed: int | None = None, options: dict[str, object] | None = None) -> tuple[Any, dict[str, Any]]:
        if unknown := [name for name in options or () if name != "keep"]:  # a wrapper's options may be kept
            raise ValueError(f"A Doom env has no reset options, but got {', '.join(map(repr, unknown))}.")
        super().reset(seed=seed)
        if self._game is None:
            self._start_engine()
        self._game.set_seed(int(self.np_random.integers(2**31)))
        self._game.new_episode()
        self._tics = 0
        return self._look(), {}

    def _hold(self, action: int, most_tics: int) -> tuple[float, int]:
        """Hold a button until the tics are up or the episode ends. Return the native reward and the tics taken."""
        paid = self._game.make_action([float(button == action) for button in range(4)], most_tics)
        tics = round(paid / _PAY_FOR_A_TIC)
        return paid - tics * _PAY_FOR_A_TIC + tics * self._native_living_reward, tics

    def step(self, action: int) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if self._game is None:
            raise gym.error.ResetNeeded("Call reset before step.")
        action = _checks.index("An action", action, 4)
        native, tics = self._hold(action, max(min(self.frame_skip, self.timeout - self._tics), 1))
        self._tics += tics
        death = bool(self._game.is_player_dead())
        success = bool(self._game.is_episode_finished()) and not death
        timeout = self._tics >= self.timeout and not (death or success)
        reward = -1.0 if self.reward == "penalty" else native + self._native_death_cost * death
        info = {"is_success": success, "death": death, "timeout": timeout, "tics": tics, "native_reward": native}
        return self._look(), reward - self.death_cost * death, death or success, timeout, info

    def action_masks(self) -> np.ndarray:
        return np.ones(4, bool)

    def render(self) -> Any:
        return self._screen.copy() if self.render_mode else None

    def close(self) -> None:
        if self._game is not None:
            self._stop_engine()
            self._game = None
