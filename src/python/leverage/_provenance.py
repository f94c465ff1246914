"""What the library says of a result: where it was made, its notes and its warnings."""

import inspect
import warnings
from collections.abc import Iterable
from dataclasses import dataclass

from ._jvm import Java


class LeverageWarning(UserWarning):
    """A reason to doubt a result, such as digits that were lost to rounding."""


@dataclass(frozen=True)
class Provenance:
    backend: str
    notes: tuple[str, ...]
    warnings: tuple[str, ...]

    @classmethod
    def of(cls, *results: Java) -> "Provenance":
        """Of the steps that led to the last result."""
        steps = [result.provenance() for result in results]
        notes = [f"on {steps[-1].device()}", *(note for step in steps for note in step.notes())]
        doubts = [warning for step in steps for warning in step.warnings()]
        return cls(str(steps[-1].backend()), _distinct(notes), _distinct(doubts))

    def warn(self, *, known: tuple[str, ...] = ()) -> None:
        """Raises the new warnings, at the line that called the package."""
        for message in self.warnings:
            if message not in known:
                warnings.warn(message, LeverageWarning, stacklevel=_levels_to_user())


def _distinct(texts: Iterable[Java]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(str, texts)))


def _levels_to_user() -> int:
    frame, levels = inspect.currentframe(), 0
    while frame and frame.f_globals.get("__name__", "").startswith(("leverage.", "sklearn.")):
        frame, levels = frame.f_back, levels + 1
    return levels
