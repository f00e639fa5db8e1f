from collections.abc import Callable

version: str


class Stop:
    def set(self) -> None: ...


def call(words: list[str], input: str | None, new_kinds: list[str],
         estimators: list[tuple[str, str, Callable[..., object]]], progress: Callable[[int, int], object],
         stop: Stop) -> tuple[str, list[str]]: ...
