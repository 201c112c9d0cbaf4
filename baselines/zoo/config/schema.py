"""What an experiment's YAML may hold."""

import re
from pathlib import Path
from typing import Annotated, Any, TypeVar

import pydantic
from pydantic import Field

from compose_envs import _checks

MAX_SEEDS = 100_000
SUITES = ("fair-suite", "deep-suite", "discovery")
PROTOCOLS = (
    *("train", "episodes", "generalisation", *SUITES),  # for any study
    *("composite", "mastery", "shaping", "reward-rate"),  # for composite tasks
    *("chain", "doom", "moving-goal"),  # for macros and options
    *("lifelong", "pixels", "phase-one", "cover", "pruning"),  # for landmarks
)
OUR_WRAPPERS = ("CompositeTask", "MacroActions", "OptionActions", "Reflection", "TabularEnv", "tabulate")
Count = Annotated[int, Field(ge=1)]
Name = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f\x7f]+$")]
M = TypeVar("M", bound="Model")


class Model(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: object) -> object:
        for key in data if isinstance(data, dict) else ():
            _checks.choice("key", key, cls.model_fields)
        return data

    @classmethod
    def read(cls: type[M], data: object) -> M:
        """Validate the data, and keep any error's message short."""
        try:
            return cls.model_validate(data)
        except pydantic.ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"]))
            given = f" (got {first['input']!r:.60})" if first["type"] not in ("missing", "value_error") else ""
            raise ValueError(
                f"{place + ': ' if place else ''}{first['msg'].removeprefix('Value error, ')}{given}"
            ) from None


class WrapperConfig(Model):
    """`name` is one of `OUR_WRAPPERS`, or any other wrapper as `package.module.Class`."""

    name: str
    kwargs: dict[str, Any] = {}

    @pydantic.model_validator(mode="before")
    @classmethod
    def _from_name(cls, data: object) -> object:
        return {"name": data} if isinstance(data, str) else data

    @pydantic.field_validator("name")
    @classmethod
    def _can_be_found(cls, name: str) -> str:
        if name not in OUR_WRAPPERS and not {".", ":"} & set(name):
            raise ValueError(f"{_checks.unknown('wrapper', name, OUR_WRAPPERS)} Write others as package.module.Class.")
        return name


class EnvConfig(Model):
    """`{seed}` in a value of `kwargs` stands for the run's seed."""

    id: str
    kwargs: dict[str, Any] = {}
    wrappers: list[WrapperConfig] = []

    @pydantic.model_validator(mode="before")
    @classmethod
    def _from_id(cls, data: object) -> object:
        return {"id": data} if isinstance(data, str) else data


class Range(Model):
    """Where `tune` looks for one parameter: from `low` to `high`, or among `choices`, which it takes to be in order."""

    low: float = 0.0
    high: float = 1.0
    log: bool = False
    choices: list[Any] = []


class Module(Model):
    """One of the user's own Python files. It travels with each run, since workers may not share a disk."""

    path: str
    text: str

    @property
    def is_package(self) -> bool:
        return self.path.endswith("__init__.py")


class Arm(Model):
    algo: str
    params: dict[str, Any] = {}
    tuned: str | None = None  # a file from `tune`, whose parameters go under `params`
    env_kwargs: dict[str, Any] = {}
    wrappers: list[WrapperConfig] = []
    settings: dict[str, Any] = {}
    sweep: dict[str, list[Any]] = {}
    search: dict[str, Range] = {}
    require: dict[str, float] = {}  # least means of metrics, without which `tune` ranks a trial last
    note: str = ""
    is_flat_planner: bool = False  # in a suite, the best of these is the reference
    is_flat_learner: bool = False  # the same, in a suite for networks
    is_yours: bool = False  # `bench` has added it to a suite
    seeds: Count | None = None  # the most that it is run on, if it is slow
    source: str | None = None  # the text of the user's file that `algo` names
    folders: list[Path] = Field(default=[], exclude=True)  # where that file's imports are looked for


class Measure(Model):
    """The mean of `metric` in `arm` or, with `against`, how many times larger it is there.

    With a list of arms, the comparison is with the one in which it is smallest. For a cost, that is the strongest.
    """

    metric: str
    arm: str
    against: str | list[str] | None = None
    published: str = ""

    @property
    def rivals(self) -> list[str]:
        return [self.against] if isinstance(self.against, str) else self.against or []

    @property
    def arms(self) -> list[str]:
        return [self.arm, *self.rivals]


class Check(Measure):
    above: float | None = None
    below: float | None = None

    @pydantic.model_validator(mode="after")
    def _has_bound(self) -> "Check":
        if self.above is None and self.below is None:
            raise ValueError("A check needs `above`, `below` or both.")
        return self


class Claim(Model):
    text: str
    variant: str = ""  # the one variant of a method that the verdict is about
    source: str = ""  # where it is published. A claim without one is the experimenter's own
    note: str = ""  # shown beside a claim that has no source
    checks: list[Check] = Field(min_length=1)

    @property
    def is_ours(self) -> bool:
        return not self.source

    @property
    def origin(self) -> str:
        return self.source or self.note or "our test"

    @property
    def heading(self) -> str:
        return f"{self.text} [{self.variant}]" if self.variant else self.text


class Figure(Model):
    kind: str
    title: str = ""
    of: list[str] = []  # curves or metrics
    arms: list[str] = []
    log: bool = False


class Highlight(Model):
    """An experiment's panel on the report's first screen."""

    title: str
    caption: str = ""
    curve: str
    log: bool = False
    arms: dict[str, str] = Field(min_length=1)  # those to draw, with their labels
    numbers: dict[str, Measure] = {}  # by their labels
    sentence: str
    blanks: dict[str, Measure] = {}  # each {NAME} in the sentence becomes words such as "1.5 times less"

    @pydantic.model_validator(mode="after")
    def _blanks_fit(self) -> "Highlight":
        if odd := sorted(self.blanks.keys() ^ re.findall(r"\{(.*?)\}", self.sentence)):
            raise ValueError(f"{{{odd[0]}}} must be both in the sentence and among the blanks.")
        if not all(one.rivals for one in self.blanks.values()):
            raise ValueError("Each of the blanks compares arms, so it needs `against`.")
        return self

    @property
    def measures(self) -> list[Measure]:
        return [*self.numbers.values(), *self.blanks.values()]

    @property
    def named_arms(self) -> list[str]:
        return [*self.arms, *(arm for one in self.measures for arm in one.arms)]


class Experiment(Model):
    name: Name
    title: str = ""
    summary: str = ""
    protocol: str = "train"
    env: EnvConfig | None = None
    settings: dict[str, Any] = {}
    seeds: int = Field(default=10, ge=1, le=MAX_SEEDS)
    minutes_per_run: float | None = None
    arms: dict[Name, Arm] = Field(min_length=1)
    metrics: list[str] = []  # those to show; the first is what `tune` minimises
    claims: list[Claim] = []
    figures: list[Figure] = []
    highlight: Highlight | None = None
    tuning: dict[str, Any] = {}  # how `tune` found the parameters

    @property
    def is_suite(self) -> bool:
        return self.protocol in SUITES

    @property
    def measures(self) -> list[Measure]:
        checks = [check for claim in self.claims for check in claim.checks]
        return [*checks, *(self.highlight.measures if self.highlight else ())]

    @property
    def ranked_arms(self) -> list[str]:
        """The arms that a suite's report is about: the user's, or else the first."""
        return [name for name, arm in self.arms.items() if arm.is_yours] or [next(iter(self.arms))]


class Run(Model):
    """All that decides a run's numbers, but for its seed."""

    protocol: str
    env: EnvConfig | None
    algo: str
    params: dict[str, Any]
    settings: dict[str, Any]
    source: str | None = None
    given: Any = Field(default=None, exclude=True)  # the algorithm itself, when Python code passed one
    modules: dict[str, Module] = Field(default={}, exclude=True)  # the user's own, which the run imports
    specs: dict[str, Any] = Field(default={}, exclude=True)  # the registry's entries for the envs that are not ours

    @property
    def envs(self) -> list[EnvConfig]:
        """The run's env, or those of its suite's problems."""
        problems = self.settings.get("problems", {}).values()
        return [self.env] if self.env else [EnvConfig.read(problem["env"]) for problem in problems]
