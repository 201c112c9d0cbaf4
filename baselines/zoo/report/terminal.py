"""The report in the terminal: the details of a single experiment, and the answer with which the page opens."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from baselines.zoo.config.schema import Claim
from baselines.zoo.report.data import FAILS, HOLDS, IN_PART, Finding
from baselines.zoo.report.section import Section, answer_of, question_of
from baselines.zoo.report.statistics import count_of_seeds, short

WIDTH = 80
_STYLES = {HOLDS: "green", IN_PART: "yellow", FAILS: "red"}
_OF_FINAL_MODELS = {
    "train_return": "return",
    "held_out_return": "held out",
    "train_success": "success",
    "held_out_success": "held out",
}


def show(console: Console, sections: list[Section], page: Path) -> None:
    """The answer comes last, where it stays in sight."""
    for table in _details(sections[0]) if len(sections) == 1 else ():
        console.print(table, "", width=WIDTH)
    console.print(Text(question_of(sections), "bold"), width=WIDTH)
    for panel in filter(None, (one.panel for one in sections)):
        console.print(Text.assemble("\n", (f"{panel.title}: ", "bold"), panel.sentence), width=WIDTH)
        for what, published, ours in panel.numbers[:1]:
            console.print(Text(f"  {what}: {ours}. Published: {published}."), width=WIDTH)
    for sentence in answer_of(sections):
        console.print(Text(sentence), width=WIDTH)
    console.print(Text(f"\nReport: {page}"), soft_wrap=True)


def _table(header: list[str], rows: Iterable[Iterable[object]], title: str = "") -> Table:
    """Only the first column wraps."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=0, title_justify="left")
    table.title = Text(title, "bold")
    table.min_width = min(len(title), WIDTH)
    for column, name in enumerate(header):
        table.add_column(Text(name), no_wrap=column > 0, overflow="fold")
    for row in rows:
        table.add_row(
            *(cell if isinstance(cell, Text) else Text(str(cell), _STYLES.get(str(cell), "")) for cell in row)
        )
    return table


def _final_models(one: Section) -> Iterator[Table]:
    columns = {name: list(one.meanings).index(name) for name in _OF_FINAL_MODELS if name in one.meanings}
    means = {rank.arm: [one.means[rank.arm][column].value for column in columns.values()] for rank in one.ranking}
    if rows := [[arm, *map(short, values)] for arm, values in means.items() if not all(map(math.isnan, values))]:
        yield _table(["final model", *(_OF_FINAL_MODELS[name] for name in columns)], rows)


def _claim_and_number(claim: Claim, findings: list[Finding]) -> list[object]:
    """A single check is named, so that a ratio cannot be read the wrong way round."""
    if len(findings) > 1:
        return [f"• {claim.heading}", f"{len(findings)} checks"]
    return [f"• {claim.heading}\n  {findings[0].what}", findings[0].ours]


def _details(one: Section) -> Iterator[Table]:
    title = f"{one.experiment.name}, {count_of_seeds(max(one.seeds.values()))}"
    if one.ranking:
        header = ["arm", "relative regret [95%]", "worst problem", "CPU s", one.ranking_header[-1].lower()]
        yield _table(header, [rank.cells() for rank in one.ranking], title)
        yield from _final_models(one)
    elif not one.verdicts:
        yield _table(["arm", *list(one.meanings)[:2]], [[arm, *means[:2]] for arm, means in one.means.items()], title)
    for name, group in one.groups.items():
        rows = [[*_claim_and_number(claim, findings), outcome] for claim, findings, outcome in group]
        if rows:
            yield _table([f"{name}: {title}", "measured [95%]", "verdict"], rows)
