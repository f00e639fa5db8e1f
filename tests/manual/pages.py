"""Reads the manual's Markdown: its code blocks, tables, links and headings."""
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)
INDENTED = re.compile(r"(?<=\n\n)(?: {4}.*\n)+")


@dataclass(frozen=True)
class Block:
    language: str  # "sh" where it is only indented
    text: str
    is_run: bool  # unless it follows a comment <!-- not run: REASON -->


@dataclass(frozen=True)
class Table:
    heading: list[str]
    rows: list[list[str]]


def quoted(text: str) -> list[str]:
    return re.findall(r"`([^`]+)`", text)


class Page:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.name = str(path.relative_to(ROOT))
        self.text = path.read_text()
        # Offsets stay as they are.
        self.prose = FENCE.sub(lambda fence: "~" * len(fence[0]), self.text)

    def blocks(self) -> Iterator[Block]:
        found = [(fence.start(), fence[1], fence[2]) for fence in FENCE.finditer(self.text)]
        found += [(block.start(), "sh", block[0]) for block in INDENTED.finditer(self.prose)]
        for start, language, text in sorted(found):
            yield Block(language, text, not re.search(r"<!-- not run: [^>]+ -->\s*\Z", self.text[:start]))

    def tables(self) -> Iterator[Table]:
        for table in re.finditer(r"(?:^\|.*\n)+", self.prose, re.M):
            lines = [[cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]] for line in table[0].splitlines()]
            yield Table(lines[0], lines[2:])

    def links(self) -> list[str]:
        return re.findall(r"\]\(([^)\s]+)\)", self.prose)

    def anchors(self) -> set[str]:
        titles = re.findall(r"^#+ (.*)$", self.prose, re.M)
        return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


PAGES = [Page(path) for path in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]]
