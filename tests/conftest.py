import gc
import os

os.environ.setdefault("OMP_NUM_THREADS", "1")  # tests run side by side
os.environ.setdefault("SDL_VIDEODRIVER", "dummy")

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

from compose_envs import TabularMDP

gc.set_threshold(100_000)  # the usual collections take a tenth of the time that numba compiles for
settings.register_profile(
    "quick", derandomize=True, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


# Each of the two workers starts on a half of the list. One compiles the rules, while the other runs the tests that need
# none, so that nothing is compiled twice.
FIRST = ("tests/tabular/test_loops.py", "tests/tabular/", "tests/test_fixtures", "tests/test_sb3", "tests/test_saved")
FIRST += ("tests/test_agent", "tests/test_docs", "tests/zoo/test_relative", "tests/test_interrupts")


def pytest_collection_modifyitems(items):
    def place(item):
        return next((number for number, start in enumerate(FIRST) if item.nodeid.startswith(start)), len(FIRST))

    items.sort(key=place)


@pytest.fixture(scope="session", autouse=True)
def cache_of_tables(tmp_path_factory):
    """The tests leave the user's own cache alone."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COMPOSE_ENVS_CACHE", str(tmp_path_factory.mktemp("tables")))
        yield


@pytest.fixture(scope="session")
def random_table():
    def make(seed, n_states=4, n_actions=2, rewards=(-2.0, -1.0, 0.0)):
        rng = np.random.default_rng(seed)

        def row():
            ends = [rng.random() < 0.2 for _ in range(rng.integers(1, 3))]
            return [
                (p, int(rng.integers(n_states)), float(rng.choice([-3, 2] if end else rewards)), end)
                for p, end in zip(rng.dirichlet([3] * len(ends)), ends, strict=True)
            ]

        return TabularMDP.from_transitions([[row() for _ in range(n_actions)] for _ in range(n_states)])

    return make
