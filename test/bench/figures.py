"""Measurements with their spread, and the tables made of them."""

from __future__ import annotations

import math
import operator
import statistics
from collections.abc import Callable, Iterable
from dataclasses import dataclass

# One run of one program: a value for each thing that it measures.
Trial = Callable[[], dict[str, float]]


@dataclass(frozen=True)
class Figure:
    """A value per round. Arithmetic pairs values of the same round, which cancels slow changes of the machine."""

    values: tuple[float, ...]

    def _combine(self, other: Figure | float, operation: Callable[[float, float], float]) -> Figure:
        others = other.values if isinstance(other, Figure) else (other,) * len(self.values)
        return Figure(tuple(map(operation, self.values, others)))

    def __sub__(self, other: Figure | float) -> Figure:
        return self._combine(other, operator.sub)

    def __mul__(self, other: Figure | float) -> Figure:
        return self._combine(other, operator.mul)

    def __truediv__(self, other: Figure | float) -> Figure:
        return self._combine(other, lambda a, b: a / b if b else math.inf)

    def percent_above(self, base: Figure) -> Figure:
        return (self / base - 1) * 100

    @property
    def median(self) -> float:
        return statistics.median(self.values)

    @property
    def spread(self) -> float:
        if len(self.values) < 2:
            return 0
        low, _, high = statistics.quantiles(self.values, method="inclusive")
        return (high - low) / 2

    def show(self, unit: str) -> str:
        if not self.values:
            return "absent"
        size = max(abs(self.median), self.spread)
        decimals = 0 if size >= 100 else 1 if size >= 10 else 2
        spread = f" ±{self.spread:.{decimals}f}" if len(self.values) > 1 else ""
        return f"{self.median:.{decimals}f}{spread}{'' if unit in '%×' else ' '}{unit}"


class Results:
    """Figures by name. That of a peer which did not run is empty."""

    def __init__(self) -> None:
        self._values: dict[str, list[float]] = {}

    def add(self, measured: dict[str, float]) -> None:
        for name, value in measured.items():
            self._values.setdefault(name, []).append(value)

    def __getitem__(self, name: str) -> Figure:
        return Figure(tuple(self._values.get(name, ())))


@dataclass(frozen=True)
class Line:
    measure: str
    figure: Figure
    unit: str
    beside: str = ""
    target: str = ""
    met: bool | None = None  # None: there is no target, or nothing to hold it against
    total_off: Figure | None = None  # in percent of the program's clock; beyond 2, no target is met

    def cells(self) -> list[str]:
        beside, met = self.beside, self.met
        if self.total_off:
            worst = max(self.total_off.values, key=abs)
            beside = "; ".join(filter(None, [beside, f"total {worst:+.2f}% off the clock"]))
            met = met and abs(worst) <= 2
        verdict = {True: "yes", False: "**no**", None: ""}[met]
        return [self.measure, self.figure.show(self.unit), beside, self.target, verdict]

    def beside_base(self, base: Line) -> list[str]:
        # A percentage of a percentage would mislead.
        in_points = self.unit.startswith("%")
        change = self.figure - base.figure if in_points else self.figure.percent_above(base.figure)
        # The paired rounds give the spread; the change itself must follow from the two columns beside it.
        new, old = self.figure.median, base.figure.median
        change -= change.median - (new - old if in_points else (new / old - 1) * 100 if old else 0)
        sign = "+" if change.median > 0 else ""
        return [self.measure, base.figure.show(self.unit), self.figure.show(self.unit),
                sign + change.show("points" if in_points else "%")]


def is_below_all(figure: Figure, peers: Iterable[Figure]) -> bool | None:
    medians = [peer.median for peer in peers if peer.values]
    return figure.median < min(medians) if medians else None


def listing(figures: dict[str, Figure], unit: str) -> str:
    return ", ".join(f"{name} {figure.show(unit)}" for name, figure in figures.items())


def markdown_table(heading: list[str], rows: list[list[str]]) -> str:
    return "\n".join("| " + " | ".join(cells) + " |" for cells in [heading, ["---"] * len(heading), *rows])
