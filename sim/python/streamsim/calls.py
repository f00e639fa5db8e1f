"""One call of a command of the library, which Ctrl-C can interrupt."""
import concurrent.futures
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from . import _core
from .estimators import Estimators, stacked

Progress = Callable[[int, int], object]


@dataclass(frozen=True)
class Answer:
    output: str
    notes: list[str]  # what the command prints on standard error
    page: str  # empty unless it was asked for


@dataclass(frozen=True)
class Call:
    words: list[str]
    input: str | None = None  # stands for standard input
    estimators: Estimators = field(default_factory=dict)
    new_kinds: Sequence[str] = ()

    def answer(self, *flags: str, with_page: bool = False, progress: Progress | None = None) -> Answer:
        """Python handles signals only on the main thread and between bytecodes, so another thread does the work."""
        stop = _core.Stop()
        worker = concurrent.futures.ThreadPoolExecutor(1, "streamsim")
        future = worker.submit(self._answer, flags, with_page, progress or (lambda done, total: None), stop)
        try:
            return future.result()
        finally:
            stop.set()
            concurrent.futures.wait([future], timeout=1)
            worker.shutdown(wait=False)

    def _answer(self, flags: Sequence[str], with_page: bool, progress: Progress, stop: _core.Stop) -> Answer:
        with tempfile.TemporaryDirectory() as folder:
            page = Path(folder, "page.html")
            words = [*self.words, *flags, *([f"--html={page}"] if with_page else [])]
            estimators = stacked(self.estimators)
            output, notes = _core.call(words, self.input, list(self.new_kinds), estimators, progress, stop)
            return Answer(output, notes, page.read_text("utf-8") if page.exists() else "")
