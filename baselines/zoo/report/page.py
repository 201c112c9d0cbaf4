"""Writing the report: each experiment's files, the HTML page, and its summary in the terminal."""

import base64
import functools
import re
from pathlib import Path

import jinja2
import pandas as pd
from rich.console import Console

from baselines.zoo.config.experiments import PAPER_EXPERIMENTS
from baselines.zoo.config.schema import Figure
from baselines.zoo.report import colours, exports, figure_kinds, terminal, validation
from baselines.zoo.report.data import COLUMNS
from baselines.zoo.report.section import Section, answer_of, question_of
from baselines.zoo.report.statistics import short
from baselines.zoo.results import folders
from baselines.zoo.results.folders import Results
from baselines.zoo.run.processes import Pool
from compose_envs import _files

_MARK = '<meta name="generator" content="compose-zoo">'


def check_replaceable(out: Path) -> None:
    if (page := out / "report.html").exists() and _MARK.encode() not in page.read_bytes():
        raise ValueError(f"{page} was not made by compose-zoo. Pass another --out.")


def _sections(found: list[Results], pool: Pool | None) -> list[Section]:
    arm_colours = dict(zip(found, colours.assign(results.experiment for results in found), strict=True))
    largest_first = sorted(found, key=lambda results: -len(results.experiment.arms))  # so the workers end together
    calls = [functools.partial(Section, results, arm_colours[results]) for results in largest_first]
    made = pool.values(calls) if pool and len(calls) > 1 else [call() for call in calls]
    return [made[largest_first.index(results)] for results in found]


def _write_figures(folder: Path, drawn: list[tuple[Figure, bytes, bytes]]) -> None:
    """A figure of ours that the experiment no longer has is removed, since it would show old numbers."""
    contents = {
        folder / f"{number}-{spec.kind}.{suffix}": content
        for number, (spec, png, pdf) in enumerate(drawn, 1)
        for suffix, content in (("pdf", pdf), ("png", png))
    }
    for path, content in contents.items():
        _files.write(path, content)
    for path in set(folder.glob("*")) - contents.keys():
        if re.fullmatch(rf"\d+-({'|'.join(figure_kinds.KINDS)})\.(pdf|png)", path.name):
            path.unlink()


def write(out: Path, console: Console, names: list[str] | None = None, pool: Pool | None = None) -> pd.DataFrame:
    """The page covers every experiment in `out`. The terminal and the returned metrics cover `names`."""
    order = {name: place for place, name in enumerate(PAPER_EXPERIMENTS)}
    found = sorted(Results.all_in(out), key=lambda results: order.get(results.experiment.name, len(order)))
    for results in found:
        with folders.reading(results.path / "config.yaml", folders.CURE_FOR_A_CONFIG):
            validation.check_names(results.experiment)
    sections = _sections(found, pool)
    for results, one in zip(found, sections, strict=True):
        folders.write_csv(results.path / "metrics.csv", COLUMNS[1:], one.frame[COLUMNS[1:]].values.tolist())
        folders.write_csv(results.path / "curves.csv", ["arm", "curve", "x", "mean", "low", "high"], one.curve_points)
        for name, table in exports.tables_of(one):
            folders.write_csv(results.path / "tables" / f"{name}.csv", *table.for_csv())
            _files.write(results.path / "tables" / f"{name}.tex", table.as_latex().encode())
        _write_figures(results.path / "figures", one.figures)
    templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True, trim_blocks=True)
    templates.filters["short"] = lambda value: "" if value is None else short(value)
    templates.filters["base64"] = lambda content: base64.b64encode(content).decode()
    template = templates.get_template("page.html.j2")
    page = template.render(sections=sections, question=question_of(sections), answers=answer_of(sections))
    _files.write(out / "report.html", page.encode())
    shown = [one for one in sections if names is None or one.experiment.name in names]
    terminal.show(console, shown, out / "report.html")
    return pd.concat([one.frame for one in shown], ignore_index=True)
