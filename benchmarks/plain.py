"""What a user would write in place of each feature: short, and with no checks."""

import collections
import types

import gymnasium as gym
import numpy as np
from scipy import sparse
from scipy.sparse import csgraph, linalg

MOVES = [(-1, 0), (0, 1), (1, 0), (0, -1)]


class Grid(gym.Env):
    """`walls` has a border. The observation is the cell's number, its row and column, HER's dict or a picture."""

    action_space = gym.spaces.Discrete(4)
    metadata = {"render_modes": ["rgb_array"]}

    def __init__(self, walls, obs_type="index", slip=0.0, scale=3):
        self.walls, self.obs_type, self.slip, self.scale = walls, obs_type, slip, scale
        self.free = [tuple(cell) for cell in np.argwhere(~walls).tolist()]
        self.goal = self.free[-1]
        self.observation_space = gym.spaces.Discrete(walls.size)
        self.background = np.where(walls[..., None], 60, [255] * 3).astype(np.uint8).repeat(scale, 0).repeat(scale, 1)

    def observe(self):
        if self.obs_type == "index":
            return self.cell[0] * self.walls.shape[1] + self.cell[1]
        if self.obs_type == "factored":
            return np.array(self.cell)
        if self.obs_type == "goal":
            cell, goal = self.cell, self.goal
            return {"observation": np.array(cell), "achieved_goal": np.array(cell), "desired_goal": np.array(goal)}
        return self.render()

    def render(self):
        image, (row, column), scale = self.background.copy(), self.cell, self.scale
        image[row * scale : (row + 1) * scale, column * scale : (column + 1) * scale] = 255, 0, 0
        return image

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.cell, self.goal = self.free[0], options["goal"] if options else self.goal
        return self.observe(), {}

    def step(self, action):
        if self.slip and self.np_random.random() < self.slip:
            action = (action + self.np_random.integers(1, 4)) % 4
        cell = self.cell[0] + MOVES[action][0], self.cell[1] + MOVES[action][1]
        self.cell = self.cell if self.walls[cell] else cell
        return self.observe(), -1.0, self.cell == self.goal, False, {}


class Hanoi(gym.Env):
    action_space, observation_space = gym.spaces.Discrete(6), gym.spaces.Discrete(1)
    moves = [(source, target) for source in range(3) for target in range(3) if source != target]

    def __init__(self, n_disks):
        self.n_disks = n_disks

    def reset(self, *, seed=None, options=None):
        self.pegs = [0] * self.n_disks
        return 0, {}

    def tops(self):
        return [self.pegs.index(peg) if peg in self.pegs else self.n_disks for peg in range(3)]

    def step(self, action):
        (source, target), tops = self.moves[action], self.tops()
        if tops[source] < tops[target]:
            self.pegs[tops[source]] = target
        tops = self.tops()
        mask = np.array([tops[source] < tops[target] for source, target in self.moves], np.int8)
        state = sum(peg * 3**disk for disk, peg in enumerate(self.pegs))
        return state, -1.0, state == 3**self.n_disks - 1, False, {"action_mask": mask}


class Sequence(gym.Wrapper):
    """Pass the tests in `goals` one after another. With `gamma`, progress is shaped."""

    def __init__(self, env, goals, gamma=None):
        super().__init__(env)
        self.goals, self.gamma = goals, gamma

    def observe(self, observation):
        return {"observation": observation, "progress": np.arange(len(self.goals)) < self.progress, "task": 0}

    def reset(self, **kwargs):
        observation, info = self.env.reset(**kwargs)
        self.progress = 0
        return self.observe(observation), info

    def step(self, action):
        observation, _, terminated, truncated, info = self.env.step(action)
        before = self.progress
        self.progress += bool(self.goals[before](observation))
        success = self.progress == len(self.goals)
        reward = success - 0.05 + (self.gamma * self.progress - before if self.gamma else 0)
        return self.observe(observation), reward, terminated or success, truncated, info


class Options(gym.Wrapper):
    """Each option is a policy of the observation and the steps so far, and a test of those for its end."""

    def __init__(self, env, options):
        super().__init__(env)
        self.n_primitives, self.options = env.action_space.n, options
        self.action_space = gym.spaces.Discrete(self.n_primitives + len(options))

    def reset(self, **kwargs):
        self.observation, info = self.env.reset(**kwargs)
        return self.observation, info

    def step(self, action):
        is_option, rewards = action >= self.n_primitives, []
        policy, ends = self.options[action - self.n_primitives] if is_option else (None, None)
        while True:
            primitive = policy(self.observation, len(rewards)) if is_option else action
            self.observation, reward, terminated, truncated, info = self.env.step(primitive)
            rewards.append(reward)
            if terminated or truncated or not is_option or ends(self.observation, len(rewards)):
                info = {**info, "duration": len(rewards), "rewards": rewards}
                return self.observation, sum(rewards), terminated, truncated, info


def macros(env, sequences):
    def option(steps):
        return (lambda _, time: steps[time]), (lambda _, time: time == len(steps))

    return Options(env, list(map(option, sequences)))


class NumPyGrids:
    """Many copies of a grid without slip, stepped by its array of next states."""

    def __init__(self, next_states, goal, size):
        self.next_states, self.goal, self.num_envs = next_states, goal, size

    def reset(self):
        self.states, self.ages = np.zeros((2, self.num_envs), int)

    def step(self, actions):
        states = self.next_states[self.states, actions]
        self.ages += 1
        terminated, truncated = states == self.goal, self.ages >= 1000
        ended = terminated | truncated
        self.states, self.ages[ended] = np.where(ended, 0, states), 0
        return self.states, np.full(len(states), -1.0), terminated, truncated, {}


def q_learning(env, steps, after_each_step=None):
    """It counts primitive steps."""
    rng, n_actions, space = np.random.default_rng(0), env.action_space.n, env.observation_space
    is_discrete = isinstance(space, gym.spaces.Discrete)
    q = np.zeros((space.n, n_actions)) if is_discrete else collections.defaultdict(lambda: np.zeros(n_actions))
    state, _ = env.reset(seed=0)
    while steps > 0:
        values = q[state]
        action = int(rng.integers(n_actions)) if rng.random() < 0.1 else int(values.argmax())
        after, reward, terminated, truncated, info = env.step(action)
        steps -= info.get("duration", 1)
        values[action] += 0.1 * (reward + (0 if terminated else 0.99 * q[after].max()) - values[action])
        state = env.reset()[0] if terminated or truncated else after
        if after_each_step:
            after_each_step()
    return q


def play(env, choose, steps):
    observation, _ = env.reset(seed=0)
    for _ in range(steps):
        observation, _, terminated, truncated, _ = env.step(choose(observation))
        observation = env.reset()[0] if terminated or truncated else observation


def table_of(env):
    """Return toy-text's `P` with the fields that `matrices` reads."""
    rows = [row for actions in env.unwrapped.P.values() for row in actions.values()]
    names = "probability", "next_state", "reward", "ending"
    outcomes = {name: np.array([entry[k] for row in rows for entry in row]) for k, name in enumerate(names)}
    sizes = {"n_states": env.observation_space.n, "n_actions": env.action_space.n}
    return types.SimpleNamespace(indptr=np.cumsum([0, *map(len, rows)]), **outcomes, **sizes)


def matrices(mdp):
    """Return the moves that go on, with a row for each state and action, and those rows' mean rewards."""
    shape = mdp.n_states * mdp.n_actions, mdp.n_states
    moves = sparse.csr_matrix((mdp.probability * (mdp.ending == 0), mdp.next_state, mdp.indptr), shape)
    return moves, np.add.reduceat(mdp.probability * mdp.reward, mdp.indptr[:-1])


def value_iteration(mdp, gamma, horizon=None):
    """Without a horizon, it runs until no value changes by 1e-8."""
    (moves, rewards), v = matrices(mdp), np.zeros(mdp.n_states)
    for _ in range(horizon or 10**9):
        before, v = v, (rewards + gamma * (moves @ v)).reshape(mdp.n_states, -1).max(axis=1)
        if horizon is None and np.abs(v - before).max() < 1e-8:
            break
    return v


def policy_values(mdp, policy, gamma, horizon=None):
    moves, rewards = matrices(mdp)
    rows = np.arange(mdp.n_states) * mdp.n_actions + policy
    moves, rewards = moves[rows], rewards[rows]
    if horizon is None:
        return linalg.spsolve((sparse.identity(mdp.n_states) - gamma * moves).tocsc(), rewards)
    v = np.zeros(mdp.n_states)
    for _ in range(horizon):
        v = rewards + gamma * (moves @ v)
    return v


def graph(mdp):
    edges = np.ones(len(mdp.next_state)), (mdp.sources, mdp.next_state)
    return sparse.csr_matrix(edges, (mdp.n_states,) * 2)


def distances(mdp, goals=None):
    return csgraph.shortest_path(graph(mdp).T, unweighted=True, indices=goals)


def eigenvectors(mdp, n):
    laplacian = csgraph.laplacian(graph(mdp) + graph(mdp).T, normed=True)
    return linalg.eigsh(laplacian.tocsc(), n + 1, sigma=-1e-6)[1].T[1:]


def maze(side, rng):
    walls, path = np.ones((side, side), bool), [(1, 1)]
    walls[1, 1] = False
    while path:
        row, column = path[-1]
        near = [(row + 2 * down, column + 2 * right) for down, right in MOVES]
        if ahead := [cell for cell in near if 0 < min(cell) <= max(cell) < side - 1 and walls[cell]]:
            path.append(cell := ahead[rng.integers(len(ahead))])
            walls[cell] = walls[(row + cell[0]) // 2, (column + cell[1]) // 2] = False
        else:
            path.pop()
    return walls
