"""YAML as people write it: `1e-5` is a number, `1e6` a count, and a key is always text."""

import itertools
import re
from importlib import resources
from pathlib import Path
from typing import Any

import yaml

from compose_envs import _checks

MAX_BYTES = 5_000_000
MAX_VALUES = 200_000  # with aliases expanded
MAX_DEPTH = 40
SHIPPED = Path(str(resources.files("zoo_configs")))
_EXPONENT = re.compile(r"^[-+]?(\d[\d_]*\.?\d*|\.\d+)[eE][-+]?\d+$")


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        seen = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode) or key.value in seen:
                raise yaml.MarkedYAMLError(problem="this key is repeated, or is not text", problem_mark=key.start_mark)
            seen.add(key.value)
        self.flatten_mapping(node)
        return {key.value: self.construct_object(value, deep) for key, value in node.value}


def _number(loader: _Loader, node: yaml.ScalarNode) -> float:
    value = loader.construct_yaml_float(node)
    return int(value) if _EXPONENT.match(node.value) and value.is_integer() and abs(value) < 2**53 else value


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True


for _kind in (_Loader, _Dumper):
    _kind.add_implicit_resolver("tag:yaml.org,2002:float", _EXPONENT, list("-+0123456789."))
_Loader.add_constructor("tag:yaml.org,2002:float", _number)
_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda loader, node: node.value)


def _check_size(text: str) -> None:
    """Count values from the parser's events, so that aliases are refused before anything is built."""
    total = 0
    opened: list[tuple[str | None, int]] = []
    sizes: dict[str | None, int] = {}
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.AliasEvent):
            if any(event.anchor == anchor for anchor, _ in opened):
                raise ValueError(f"The alias *{event.anchor} is inside its own anchor.")
            total += sizes.get(event.anchor, 1)
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, total))
            total += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = total - before
        else:
            total += 1
        _checks.within_limit("YAML values, with aliases expanded", total, MAX_VALUES)
        _checks.within_limit("levels of nesting in the YAML", len(opened), MAX_DEPTH)


def parse(text: str) -> Any:
    try:
        _check_size(text)
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        place = f"Line {mark.line + 1}, column {mark.column + 1}: " if mark else ""
        hint = " Indent with spaces, not tabs." if "'\\t'" in str(error.problem) else ""
        hint += " The text has a no-break space, which YAML does not take for a space." * ("\xa0" in text)
        raise ValueError(f"{place}{error.problem}.{hint}") from None
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).split())) from None


def read(path: Path) -> dict[str, Any]:
    text = _checks.file_text(str(path), path, MAX_BYTES)
    try:
        data = parse(text)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    if not isinstance(data, dict):
        raise ValueError(f"{path} must hold a mapping of keys to values.")
    return data


def title_of(shipped_file: Path) -> str:
    """Read no further than the title, which comes first."""
    events = yaml.parse(shipped_file.read_text(encoding="utf-8"), _Loader)
    scalars = (event.value for event in events if isinstance(event, yaml.ScalarEvent))
    return next(value for key, value in itertools.pairwise(scalars) if key == "title")


def algos_of(shipped_file: Path) -> set[str]:
    """Return the arms' algorithms. Parsing all the files would double the time that `list` takes."""
    return set(re.findall(r"\balgo: ([\w-]+)", shipped_file.read_text(encoding="utf-8")))


def dump(data: object, compact: bool = False) -> bytes:
    """If `compact`, a collection of plain values takes one line."""
    style = None if compact else False
    text = yaml.dump(data, Dumper=_Dumper, default_flow_style=style, sort_keys=False, allow_unicode=True, width=120)
    return text.encode()


def shipped(folder: str) -> dict[str, Path]:
    return {path.stem: path for path in sorted((SHIPPED / folder).glob("[!.]*.yaml"))}
