"""The compile cache never serves other code."""

import os
import subprocess
import sys
import types

import numba
import numpy as np
from numba.extending import overload, register_jitable
from small_rules import GoRight, agent, far_entry

from baselines.rule_compiler.dependencies import function_digest, function_to_compile

HELPER = "BONUS = {bonus}\n\ndef bonus():\n    return BONUS\n"
SCRIPT = """
import helper
from baselines.rules import Rule, Table, TabularAgent

class Adds(Rule):
    q = Table("rows", "actions")
    def act(self, row):
        return 1
    def learn(self, experience):
        self.q[0, 0] += helper.bonus()

class Mine(TabularAgent):
    rule = Adds

for _ in range(2):
    print(Mine("TablePolicy", "Compose/Grid-v0", compiled=False).learn(1).q_table[0, 0])
    helper.BONUS = 3.0 - helper.BONUS
"""


def test_the_cache_serves_a_new_process_and_follows_a_constant_in_another_file(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}
    outputs, files = [], []
    for bonus in (1.0, 2.0):
        (tmp_path / "helper.py").write_text(HELPER.format(bonus=bonus))
        outputs += subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, env=environment).split()
        files.append({path: path.stat().st_mtime_ns for path in (tmp_path / "cache").rglob("*.nbc")})
    assert list(map(float, outputs)) == [1, 2, 2, 1]
    assert files[0] == files[1] != {}


def test_the_digest_sees_enclosed_values_arrays_and_defaults():
    def make(enclosed, default):
        def function(size=default):
            return enclosed

        return function_digest(function)

    cases = [(1, 0), (1.0, 0), (1, 1), (np.zeros(2), 0), (np.ones(2), 0), ((1, 2), 0), (far_entry, 0), (make, 0)]
    assert len({make(*case) for case in cases}) == len(cases)
    assert make(numba.vectorize(lambda x: x + 1), 0) != make(numba.vectorize(lambda x: x + 2), 0)
    assert make(np.ones(2), 0) == make(np.ones(2), 0)


def test_the_digest_follows_a_module_into_each_function_that_reads_it_and_overlooks_lists():
    module = types.ModuleType("mine")
    module.inner = lambda: module.BONUS
    history = []

    def outer():
        return module.inner(), history

    digests = []
    for bonus in (1, 1, 2):
        module.BONUS = bonus
        digests.append(function_digest(outer))
        history.append(0)  # as in a notebook, where a list has the name of a rule's attribute
    assert digests[0] == digests[1] != digests[2]


def overloaded(factor):
    def scaled(x):
        raise NotImplementedError

    overload(scaled)(lambda x: lambda x: factor * x)
    return scaled


def test_a_rule_calls_an_overload_and_the_digest_follows_it():
    def rule_with(scaled):
        class Scales(GoRight):
            def learn(self, experience):
                self.q[0, 0] = scaled(2.0)

        return Scales

    assert agent(rule_with(overloaded(3.0)), compiled=False).learn(1).q_table[0, 0] == 6
    digests = [function_digest(rule_with(overloaded(factor)).learn) for factor in (3.0, 3.0, 4.0)]
    assert digests[0] == digests[1] != digests[2]
    jitable = register_jitable(lambda x: x)
    assert function_to_compile(jitable) is jitable  # so that its indices are checked
