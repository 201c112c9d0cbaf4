"""The seconds from an empty cache to the end of a first, short `learn`, each in a new process."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

EXAMPLES = Path(__file__).parents[1] / "examples"
AGENTS = {  # class: its module, and an env
    "QLearning": ("baselines", "Grid"),
    "MyQLearning": ("my_rule", "Grid"),
    "MySweeping": ("my_planner", "Grid"),
    "CQLearning": ("baselines", "Room"),
    "CQLearningPlus": ("baselines", "Room"),
    "HMAC": ("baselines", "Grid"),
    "HMACPlus": ("baselines", "Grid"),
    "LOVR": ("baselines", "GoalGrid"),
    "LOVRPlus": ("baselines", "GoalGrid"),
    "DynaQ": ("baselines", "Grid"),
    "MacroPlanner": ("baselines", "Grid"),
}
SCRIPT = """
import time
from {module} import {name}
model = {name}("TablePolicy", "Compose/{env}-v0")
started = time.perf_counter()
model.learn(10)
print(time.perf_counter() - started)
"""


def seconds(script, cache):
    environment = os.environ | {"NUMBA_CACHE_DIR": cache}
    return float(subprocess.check_output([sys.executable, "-c", script], env=environment, cwd=EXAMPLES))


def main():
    print("| Agent | First time | From the cache |\n|---|---|---|")
    for name, (module, env) in AGENTS.items():
        if sys.argv[1:] and name not in sys.argv[1:]:
            continue
        script = SCRIPT.format(module=module, name=name, env=env)
        with tempfile.TemporaryDirectory() as cache:
            print(f"| {name} | {seconds(script, cache):.1f} | {seconds(script, cache):.1f} |", flush=True)


if __name__ == "__main__":
    main()
