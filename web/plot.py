"""The geometry of a small bar chart over the years."""

from collections.abc import Collection, Mapping

from msgspec import Struct


class Bar(Struct, frozen=True):
    """Lengths are percentages of the chart's."""

    year: int
    count: int
    left: float
    width: float
    height: float


def bars(counts: Mapping[int, int], span: Collection[int]) -> list[Bar]:
    """A bar for each year with a count, on an axis from the span's first year to its last."""
    if not counts:
        return []
    first, tallest = min(span), max(counts.values())
    step = 100 / (max(span) - first + 1)
    width = min(0.76 * step, 8)
    return [
        Bar(year, count, (year - first + 0.5) * step - width / 2, width, 100 * count / tallest)
        for year, count in sorted(counts.items())
    ]
