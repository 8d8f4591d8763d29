"""Results as rows of a Markdown table."""

from dataclasses import dataclass

HEADER = "| Work | Measured | Against | Ratio | Target | Met |\n|---|--:|--:|--:|--:|---|"


@dataclass(frozen=True)
class Row:
    """`ratio` is our cost divided by the baseline's cost, so lower is better."""

    work: str
    measured: str
    against: str
    ratio: float
    limit: float | None

    @property
    def missed(self) -> bool:
        return self.limit is not None and self.ratio > self.limit

    def __str__(self) -> str:
        target = "" if self.limit is None else f"≤ {_ratio(self.limit)}"
        met = "" if self.limit is None else "**no**" if self.missed else "yes"
        cells = [self.work, self.measured, self.against, _ratio(self.ratio), target, met]
        return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _digits(number: float) -> str:
    return f"{number:.3g}" if number < 100 else f"{number:,.0f}"


def _ratio(ratio: float) -> str:
    return f"1/{_digits(1 / ratio)}" if ratio < 0.5 else _digits(ratio)


def duration(seconds: float) -> str:
    return f"{_digits(seconds)} s" if seconds >= 1 else f"{_digits(seconds * 1000)} ms"


def megabytes(size: float) -> str:
    return f"{_digits(size / 1e6)} MB"
