"""The README's whole-run errors are those that `validate` prints. examples_test.py holds docs/accuracy.md to it."""
import json
import unittest

from pages import PAGES, quoted
from program import output_of


class Accuracy(unittest.TestCase):
    def test_the_readme_has_the_mean_errors(self) -> None:
        table = next(table for table in PAGES[0].tables() if table.heading[0] == "Mean error")
        for column, file in enumerate(("fitted", "held-out"), start=1):
            errors = json.loads(output_of(f"validate scenarios/runs/{file}.yaml --json"))["errors"]
            self.assertEqual({quoted(row[0])[0]: row[column] for row in table.rows if row[column]},
                             {key: f"{score['mean']:.1%} ({score['count']} runs)" for key, score in errors.items()})
