"""The README's errors on whole runs are those of docs/accuracy.md."""
import unittest

from pages import PAGES, ROOT, Page, Table


def table_of(page: Page, *heading: str) -> Table:
    return next(table for table in page.tables() if tuple(table.heading[:len(heading)]) == heading)


class Accuracy(unittest.TestCase):
    def test_the_readme_has_the_errors_held_apart(self) -> None:
        accuracy = Page(ROOT / "docs/accuracy.md")
        expected = [f"{row[4].strip('*')}% on average"
                    for row in table_of(accuracy, "Model", "Source").rows if row[1] == "**All**"]
        for column in (2, 3):
            medians = [float(row[column]) for row in table_of(accuracy, "Profile").rows]
            expected.append(f"{min(medians):.0f} to {max(medians):.0f}% in the median")
        self.assertEqual([row[2] for row in table_of(PAGES[0], "Prediction").rows], expected)
