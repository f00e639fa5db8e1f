"""The CSV files. Each row is written as soon as it is measured."""

import csv
from collections.abc import Sequence
from pathlib import Path

Shape = tuple[str | int, ...]  # the columns between the device and the times

COLUMNS = {
    "gemm": "device,dtype,m,n,k,time_us",
    "attention": "device,dtype,kv_dtype,batch,q_len,kv_len,heads,kv_heads,head_dim,time_us",
    "mla": "device,dtype,kv_dtype,batch,q_len,kv_len,heads,time_us",
    "moe": "device,dtype,tokens,hidden,intermediate,experts,top_k,moe_tp,ep,routing,time_us",
    "streaming": "device,op,read_bytes,write_bytes,vector_ops,dtype,time_us",
    "collective": "device,op,ranks,bytes,time_us",
    "overlap": "device,dtype,m,n,k,ranks,beside_bytes,alone_us,time_us",
}
SHARED_BY_RANKS = ("collective", "overlap")


class Refusal(Exception):
    """Bad usage, with its mend."""


class Table:
    def __init__(self, folder: Path, name: str) -> None:
        self.path = folder / f"{name}.csv"
        self.columns = COLUMNS[name].split(",")
        self.shapes: set[tuple[str, ...]] = set()

    @staticmethod
    def key(device: str, shape: Shape) -> tuple[str, ...]:
        return (device, *map(str, shape))

    def check(self, resume: bool, overwrite: bool) -> None:
        """Refuses a file that is in the way, and notes the shapes of one that is resumed."""
        if overwrite or not self.path.exists() or self.path.stat().st_size == 0:
            return
        if not resume:
            raise Refusal(f"{self.path} exists; add --resume to keep its rows, or --overwrite to replace it")
        text = self.path.read_text(encoding="utf-8", errors="replace")
        header, *rows = csv.reader(text.splitlines())
        if header != self.columns:
            raise Refusal(f"{self.path}:1: the columns must be {','.join(self.columns)}")
        for line, row in enumerate(rows, start=2):
            if row and len(row) != len(self.columns):
                raise Refusal(f"{self.path}:{line}: this row has {len(row)} of {len(header)} columns; remove it")
        if not text.endswith("\n"):
            raise Refusal(f"{self.path}:{len(rows) + 1}: this line may be cut short; remove it or end it")
        times = sum(column.endswith("_us") for column in self.columns)
        self.shapes = {tuple(row[:-times]) for row in rows if row}

    def start(self, overwrite: bool) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        if overwrite or not self.shapes:
            self._write("w", self.columns)

    def add(self, device: str, shape: Shape, times_us: Sequence[float]) -> None:
        key = self.key(device, shape)
        self._write("a", [*key, *(f"{time:.3f}" for time in times_us)])
        self.shapes.add(key)

    def _write(self, mode: str, row: Sequence[str]) -> None:
        with self.path.open(mode, encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerow(row)
