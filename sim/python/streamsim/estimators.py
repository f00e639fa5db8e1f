"""Estimators written in Python, and what they see of an operator."""
import numbers
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any


@dataclass(frozen=True)
class Tensor:
    shape: tuple[int, ...]  # on one device; empty where it is unknown
    dtype: str


@dataclass(frozen=True)
class Work:
    """What one kernel asks of one device. An updated byte is read and written back. Operations are by format."""

    read_bytes: int = 0
    write_bytes: int = 0
    update_bytes: int = 0
    mma_ops: dict[str, float] = field(default_factory=dict)
    vector_ops: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Operator:
    name: str
    kind: str
    inputs: tuple[Tensor, ...]
    outputs: tuple[Tensor, ...]
    work: Work  # as streamsim counts it
    device: str
    ranks: int  # in the group that it runs on
    sizes: dict[str, int]  # by the keys of its kind, such as m, n and k, or bytes
    passes: float  # over those sizes, such as 2.5 for the backward kernel of attention; `work` has them all


# Gives an operator's seconds, or its work, or None to leave it to the next estimator.
Estimator = Callable[[Operator], float | Work | None]
Estimators = Mapping[str, Estimator | Sequence[Estimator]]


def _ask(estimator: Estimator, name: str, kind: str, inputs: list[Any], outputs: list[Any], work: tuple[Any, ...],
         *rest: Any) -> object:
    tensors = [tuple(Tensor(tuple(shape), dtype) for shape, dtype in each) for each in (inputs, outputs)]
    answer: object = estimator(Operator(name, kind, tensors[0], tensors[1], Work(*work), *rest))
    if answer is None:
        return None
    if isinstance(answer, Work):
        return (round(answer.read_bytes), round(answer.write_bytes), round(answer.update_bytes),
                *({dtype: float(count) for dtype, count in ops.items()} for ops in (answer.mma_ops, answer.vector_ops)))
    # False is what `condition and seconds` gives, and would make the operator free.
    if isinstance(answer, bool) or not isinstance(answer, numbers.Real):
        raise TypeError(f"an estimator of '{kind}' gave {answer!r} for '{name}'; it must give seconds, a Work or None")
    return float(answer)


def stacked(estimators: Estimators) -> list[tuple[str, str, Callable[..., object]]]:
    """As the binding takes them: it asks the latest first."""
    stack: list[tuple[str, str, Callable[..., object]]] = []
    for kind, given in estimators.items():
        for estimator in reversed(given if isinstance(given, Sequence) else [given]):
            if not callable(estimator):
                raise TypeError(f"an estimator of '{kind}' must be a function of an operator, not {estimator!r}")
            name = getattr(estimator, "__name__", "")
            stack.append((kind, name if name.isidentifier() else "python", partial(_ask, estimator)))
    return stack
