#!/usr/bin/env python3
"""Rewrites the manual's tables of keys from the schema: streamsim schema | scripts/key_tables.py

A table follows a line such as <!-- keys: workload step -->, which names its sections. Its heading is written by hand.
A section that no such line names is listed under the first key that leads to it.
"""
import itertools
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

DOCS = Path(__file__).resolve().parents[1] / "docs"
TABLE = re.compile(r"^(<!-- keys: ([\w ]+) -->\n(\|.*)\n\|.*\n)(?:\|.*\n)*", re.M)

Row = dict[str, Any]


def quoted_list(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in dict.fromkeys(names))


def rewritten_pages(schema: dict[str, Any]) -> dict[Path, str]:
    sections: dict[str, list[Row]] = schema["x-manual"]
    pages = {path: path.read_text() for path in sorted(DOCS.glob("*.md"))}
    listed = {name for text in pages.values() for table in TABLE.finditer(text) for name in table[2].split()}

    def rows_of(section: str, path: str = "") -> Iterator[Row]:
        listed.add(section)
        for row in sections[section]:
            yield row | {"key": path + row["key"]}
            if "inner" in row and row["inner"]["section"] not in listed:
                for inner in rows_of(row["inner"]["section"], path + row["inner"]["path"]):
                    yield row | inner

    def table_of(table: re.Match[str]) -> str:
        def cells(row: Row) -> list[str]:
            kinds = [quoted_list(row["kinds"])] if "| For |" in table[3] else []
            return [*kinds, row["takes"][0].upper() + row["takes"][1:], row["meaning"], row["default"]]

        # A key that two of the sections share is listed once, and neighbours that say the same share a line.
        rows = {row["key"]: row for name in table[2].split() for row in rows_of(name)}
        return table[1] + "".join(f"| {quoted_list([row['key'] for row in alike])} | {' | '.join(said)} |\n"
                                  for said, alike in itertools.groupby(rows.values(), cells))

    pages = {path: TABLE.sub(lambda table: table_of(table).replace(f"]({path.name}#", "](#"), text)
             for path, text in pages.items()}
    if unlisted := sections.keys() - listed:
        raise ValueError(f"no table of the manual lists the keys of {sorted(unlisted)}")
    return pages


if __name__ == "__main__":
    for page, rewritten in rewritten_pages(json.load(sys.stdin)).items():
        page.write_text(rewritten)
