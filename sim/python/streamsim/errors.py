"""What the command prints on standard error, as exceptions and warnings."""


class ScenarioError(ValueError):
    """Bad input. The text is the command's; `file`, `line` and the dotted `key` are empty or 0 where unknown."""

    def __init__(self, text: str, file: str = "", line: int = 0, key: str = "") -> None:
        super().__init__(text)
        self.file, self.line, self.key = file, line, key


class ScenarioWarning(UserWarning):
    """A doubt about a result, such as an operator that is timed only by its bytes, or a step that does not fit."""
