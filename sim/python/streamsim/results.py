"""Typed views of the JSON documents that the commands print."""
import copy
import html
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

if TYPE_CHECKING:
    import pandas

Json = dict[str, Any]
Row = dict[str, Any]


def _figures(data: Json, prefix: str = "") -> Row:
    """Every single value, by its dotted key."""
    row: Row = {}
    for key, value in data.items():
        if isinstance(value, dict):
            row |= _figures(value, f"{prefix}{key}.")
        elif not isinstance(value, list) and key != "version":
            row[prefix + key] = value
    return row


def _beside(settings: Json, figures: Row) -> Row:
    """The settings come first, and win over a figure of the same key."""
    return settings | figures | settings


class Report:
    """What every result has. `report["breakdown.compute_s"]` gives any figure by its dotted key."""

    _headline: tuple[str, ...] = ()

    def __init__(self, data: Json, page: Callable[[], str] | None = None, notes: list[str] | None = None) -> None:
        self._data = data
        self._page = cache(page) if page else None
        self.warnings: list[str] = data.get("warnings", []) if notes is None else notes

    def to_dict(self) -> Json:
        """The document that the command prints with --json."""
        return copy.deepcopy(self._data)

    def __getitem__(self, dotted_key: str) -> Any:
        value: Any = self._data
        rest = dotted_key
        while isinstance(value, dict):
            if rest in value:  # a key may have dots of its own, as under `ranges`
                return copy.deepcopy(value[rest])
            first, _, rest = rest.partition(".")
            value = value.get(first)
        raise KeyError(dotted_key)

    def _rows(self) -> list[Row]:
        return [_figures(self._data)]

    def to_pandas(self) -> "pandas.DataFrame":
        """A column for each setting and each figure, by its dotted key."""
        import pandas
        return pandas.DataFrame(self._rows())

    def to_html(self) -> str:
        """The page that the command writes with --html."""
        if self._page is None:
            raise ValueError("this is a part of a larger result, which has the page")
        return self._page()

    def save_html(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_text(self.to_html(), "utf-8")

    def _repr_html_(self) -> str | None:
        """In a frame, as the page has styles and a script of its own."""
        if self._page is None:
            return None
        return (f'<iframe sandbox="allow-scripts allow-downloads" style="width: 100%; height: 720px; border: 0" '
                f'srcdoc="{html.escape(self.to_html())}"></iframe>')

    def __repr__(self) -> str:
        values = ((name, getattr(self, name)) for name in self._headline)
        shown = (f"{name}={value:.4g}" if isinstance(value, float) else f"{name}={value!r}" for name, value in values)
        return f"{type(self).__name__}({', '.join(shown)})"

    def __getstate__(self) -> Json:
        """A page is made by calling the estimators again, and those may not pickle."""
        return vars(self) | {"_page": None}


class Result(Report):
    """Of one step, or of serving requests."""

    _headline = ("makespan_s", "fits")

    @property
    def makespan_s(self) -> float:
        return float(self["makespan_s"])

    @property
    def fits(self) -> bool:
        return bool(self["memory.fits"])

    @property
    def peak_memory_bytes(self) -> int:
        return int(self["memory.peak_bytes"])

    @property
    def tokens_per_s(self) -> float | None:
        """Of a step of a whole model, or a server's output."""
        return self._data.get("tokens_per_s", self._data.get("serving", {}).get("output_tokens_per_s"))

    @property
    def breakdown(self) -> dict[str, float]:
        """Of a step: `compute_s`, `comm_s`, `exposed_comm_s` and so on. Empty for serving."""
        return dict(self._data.get("breakdown", {}))

    @property
    def serving(self) -> Json | None:
        return copy.deepcopy(self._data.get("serving"))

    @property
    def ranges(self) -> dict[str, tuple[float, float]]:
        """By dotted key, where four measurements in five should lie."""
        return {key: (low, high) for key, (low, high) in self._data["ranges"].items()}

    def operators(self) -> "pandas.DataFrame":
        """A row for each operator that ran, with its stream, its times and its work."""
        import pandas
        if "ops" not in self._data:
            raise ValueError("this result lists no operators; ask for them with ops=True")
        return pandas.DataFrame(self["ops"])


class Comparison(Report):
    """One stream beside the best schedule."""

    _headline = ("speedup", "single", "multi")

    @property
    def speedup(self) -> float:
        return float(self["speedup"])

    @property
    def single(self) -> Result:
        return Result(self._data["single"])

    @property
    def multi(self) -> Result:
        return Result(self._data["multi"])


Kind = TypeVar("Kind", bound=Report)


@dataclass(frozen=True)
class Point(Generic[Kind]):
    """A point of a sweep, or an option of a plan."""

    settings: Json  # by dotted key
    result: Kind | None
    error: str | None = None  # why there is no result
    scenario: Json | None = None  # of an option, ready for `run`


class Sweep(Report, Generic[Kind]):
    """A result for each combination of the values under a scenario's `sweep`."""

    def __init__(self, kind: type[Kind], data: Json, page: Callable[[], str], notes: list[str]) -> None:
        super().__init__(data, page, notes)
        self.points = [Point(point["settings"], kind(point["result"]) if "result" in point else None,
                             point.get("error")) for point in data["points"]]

    def __iter__(self) -> Iterator[Point[Kind]]:
        return iter(self.points)

    def __len__(self) -> int:
        return len(self.points)

    def _rows(self) -> list[Row]:
        """A plan stands for its best option."""
        return [_beside(point.settings, next(iter(point.result._rows() if point.result else []), {}))
                | {"error": point.error} for point in self.points]

    def __repr__(self) -> str:
        return f"Sweep({len(self)} points, {sum(point.result is None for point in self)} with an error)"


def _option(option: Json) -> Point[Result]:
    return Point(option["settings"], Result(option["result"]) if "result" in option else None,
                 scenario=copy.deepcopy(option["scenario"]))


def _option_row(option: Json) -> Row:
    own = {key: value for key, value in option.items() if key not in ("settings", "scenario", "result")}
    return _beside(option["settings"], _figures(option.get("result", {})) | _figures(own))


class Plan(Report):
    """The devices and layouts that meet the limits."""

    @property
    def ranked(self) -> list[Point[Result]]:
        """The best comes first."""
        return [_option(option) for option in self._data["ranked"]]

    @property
    def best(self) -> Point[Result] | None:
        """None where nothing meets the limits; `plan["closest"]` then says what came nearest."""
        return next(iter(self.ranked), None)

    def _rows(self) -> list[Row]:
        return [_option_row(option) for option in self._data["ranked"]]

    def __repr__(self) -> str:
        return f"Plan(best={self.best.settings if self.best else None})"


class Frontier(Report):
    """The deployments that no other beats in both speed for a user and output for a device."""

    @property
    def points(self) -> list[Point[Result]]:
        return [_option(point) for point in self._data["points"]]

    def _rows(self) -> list[Row]:
        return [_option_row(point) for point in self._data["points"]]

    def __repr__(self) -> str:
        return f"Frontier({len(self.points)} points)"


class Validation(Report):
    """Predictions beside measured runs."""

    _headline = ("errors",)

    @property
    def errors(self) -> dict[str, dict[str, float]]:
        """For each measured key, the `mean`, `median` and `worst` error as shares, and their `count`."""
        return self["errors"]

    def _rows(self) -> list[Row]:
        return [_figures(run) for run in self._data["runs"]]


class Calibration(Report):
    """How well a device or a software profile matches measurements, before and after its fit."""

    def _rows(self) -> list[Row]:
        return [_figures(row) for row in self._data["constants" if "software" in self._data else "kernels"]]

    def __repr__(self) -> str:
        return f"Calibration(of={self._data.get('software') or self._data['device']!r}, {len(self._rows())} rows)"
