"""Writing the report: each experiment's files, the HTML page, and its summary in the terminal."""

import base64
import functools
import re
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd
from rich.console import Console

from baselines.zoo.config.experiments import PAPER_EXPERIMENTS
from baselines.zoo.config.schema import Figure
from baselines.zoo.report import answers, colours, exports, figures, terminal
from baselines.zoo.report.data import COLUMNS, Data
from baselines.zoo.report.ranking import ranking, relative_header, relative_ranking
from baselines.zoo.report.statistics import short
from baselines.zoo.results import folders, shipped
from baselines.zoo.results.folders import Results
from baselines.zoo.run.processes import Pool
from compose_envs import _files

_MARK = '<meta name="generator" content="compose-zoo">'


def check_replaceable(out: Path) -> None:
    if (page := out / "report.html").exists() and _MARK.encode() not in page.read_bytes():
        raise ValueError(f"{page} was not made by compose-zoo. Pass another --out.")


def section(results: Results, arm_colours: dict[str, str] | None = None) -> dict[str, Any]:
    """All that the page and the terminal show of one experiment, and the files to write."""
    data = Data(results, arm_colours)
    verdicts, scores, regrets = data.verdicts(), ranking(data), relative_ranking(data)
    curves = [
        (arm, name, *point)
        for arm in data.runs
        for name, curve in data.curves(arm).items()
        for point in np.column_stack(curve).tolist()
    ]
    rows = {
        arm: [(data.mean(arm, m), np.median(v) if len(v := data.values(arm, m)) else None) for m in data.metrics]
        for arm in data.runs
    }
    runs = [run for by_seed in data.runs.values() for run in by_seed.values()]
    contents = {
        "experiment": data.experiment,
        "is_current": results.is_of_this_package() and all(run.inputs.are_here() for run in runs),
        "versions": sorted({f"{name} {version}" for run in runs for name, version in run.inputs.versions.items()}),
        "frame": data.frame,
        "curves": curves,
        "metrics": {metric: data.meaning(metric) for metric in data.metrics},
        "rows": rows,
        "seeds": {arm: len(by_seed) for arm, by_seed in data.runs.items()},
        "colours": data.colours,
        "answer": answers.of_arms(data, scores, regrets),
        "verdicts": verdicts,
        "groups": answers.grouped(verdicts),
        "ranking": scores,
        "relative_ranking": regrets,
        "relative_header": relative_header(data),
        "reference": data.reference,
        "has_shipped": any(map(shipped.is_shipped, runs)),
        "figures": list(figures.draw(data)),
        "failures": [(arm, *failure) for arm in data.runs for failure in results.failures(arm).items()],
    }
    return contents | {"tables": dict(exports.of_section(contents))}


def _sections(found: list[Results], pool: Pool | None) -> list[dict[str, Any]]:
    arm_colours = dict(zip(found, colours.assign(results.experiment for results in found), strict=True))
    largest_first = sorted(found, key=lambda results: -len(results.experiment.arms))  # so the workers end together
    calls = [functools.partial(section, results, arm_colours[results]) for results in largest_first]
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
        if re.fullmatch(rf"\d+-({'|'.join(figures.KINDS)})\.(pdf|png)", path.name):
            path.unlink()


def write(out: Path, console: Console, names: list[str] | None = None, pool: Pool | None = None) -> pd.DataFrame:
    """The page covers every experiment in `out`. The terminal and the returned metrics cover `names`."""
    order = {name: place for place, name in enumerate(PAPER_EXPERIMENTS)}
    found = sorted(Results.all_in(out), key=lambda results: order.get(results.experiment.name, len(order)))
    sections = _sections(found, pool)
    for results, one in zip(found, sections, strict=True):
        folders.write_csv(results.path / "metrics.csv", COLUMNS[1:], one["frame"][COLUMNS[1:]].values.tolist())
        folders.write_csv(results.path / "curves.csv", ["arm", "curve", "x", "mean", "low", "high"], one["curves"])
        for name, table in one["tables"].items():
            folders.write_csv(results.path / "tables" / f"{name}.csv", *table.for_csv())
            _files.write(results.path / "tables" / f"{name}.tex", table.as_latex().encode())
        _write_figures(results.path / "figures", one["figures"])
    templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True, trim_blocks=True)
    templates.filters["short"] = lambda value: "" if value is None else short(value)
    templates.filters["base64"] = lambda content: base64.b64encode(content).decode()
    opening = {"question": answers.question(sections), "answers": answers.of_report(sections)}
    page = templates.get_template("page.html.j2").render(sections=sections, **opening)
    _files.write(out / "report.html", page.encode())
    shown = [one for one in sections if names is None or one["experiment"].name in names]
    terminal.show(console, shown, out / "report.html")
    return pd.concat([one["frame"] for one in shown], ignore_index=True)
