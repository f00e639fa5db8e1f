"""Python values as the text of a scenario."""
import json
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

WORD = re.compile(r"(?!(true|false|yes|no|on|off|null)\Z)[a-z_][\w.-]*", re.I)  # needs no quotes in YAML


def _plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, range):
        return list(value)
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays, and the columns of pandas
        return value.tolist()
    raise TypeError(f"a scenario cannot hold a {type(value).__name__}: {value!r}")


def to_json(value: Any) -> str:
    return json.dumps(value, default=_plain, ensure_ascii=False)


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_inline(key)}: {_inline(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_inline, value)) + "]"
    is_word = isinstance(value, str) and WORD.fullmatch(value)
    if isinstance(value, float):  # YAML 1.1 takes 1e-05 for text, and 1.0e-05 for a number
        return re.sub(r"^(-?\d+)e", r"\1.0e", repr(value))
    return value if is_word else to_json(value)


def _lines(section: dict[str, Any], indent: str) -> Iterator[str]:
    for key, value in section.items():
        if isinstance(value, dict) and any(isinstance(item, (dict, list)) for item in value.values()) \
                and "shape" not in value:
            yield f"{indent}{_inline(key)}:\n"
            yield from _lines(value, indent + "  ")
        elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
            yield f"{indent}{_inline(key)}:\n"
            yield from (f"{indent}  - {_inline(item)}\n" for item in value)
        else:
            yield f"{indent}{_inline(key)}: {_inline(value)}\n"


def to_yaml(scenario: Mapping[str, Any]) -> str:
    """A scenario as a file that the command reads, with a line for each tensor and each operator."""
    return "".join(_lines(json.loads(to_json(scenario)), ""))
