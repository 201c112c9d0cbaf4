import sys

import pytest

from baselines.zoo import cli
from baselines.zoo.report import figure_kinds


@pytest.fixture
def no_figures(monkeypatch):
    """Drawing is most of the time that a small report takes."""
    monkeypatch.setattr(figure_kinds, "draw", lambda data: [])


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs `compose-zoo` in an empty folder, and gives its exit status."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run(line):
        monkeypatch.setattr(sys, "argv", ["compose-zoo", *line.split()])
        with pytest.raises(SystemExit) as stop:
            cli.run()
        return stop.value.code

    return run
