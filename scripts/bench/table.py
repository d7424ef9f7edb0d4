"""The rows of the Markdown table."""

from typing import NamedTuple

HEADER = "| work | Sufler | peer | ratio (above 1, Sufler is better) | goal | met |\n|---|---|---|---|---|---|"


class Row(NamedTuple):
    work: str
    sufler: str
    peer: str = ""
    ratio: str = ""
    goal: str = ""
    met: bool | None = None

    def __str__(self) -> str:
        return f"| {' | '.join(self[:-1])} | {'' if self.met is None else 'yes' if self.met else '**no**'} |"


def figure(value: float, unit: str = "") -> str:
    """Three significant digits, or a whole number."""
    return (f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}") + (unit if unit in ("", "×", "/s") else f" {unit}")


def versus(work: str, unit: str, ours: float, peer: str, theirs: float, least_ratio: float | None = None) -> Row:
    """More is better for a rate, whose unit is `/s`; less is better for the rest."""
    ratio = ours / theirs if unit == "/s" else theirs / ours
    row = Row(work, figure(ours, unit), f"{figure(theirs, unit)}, {peer}", figure(ratio, "×"))
    return row if least_ratio is None else row._replace(goal=f"≥ {least_ratio:g}×", met=ratio >= least_ratio)


def capped(work: str, unit: str, ours: float, most: float, peer: tuple[str, float] | None = None) -> Row:
    """A row whose goal is a figure, and no ratio."""
    row = versus(work, unit, ours, *peer) if peer else Row(work, figure(ours, unit))
    return row._replace(goal=f"≤ {most:g} {unit}", met=ours <= most)
