"""Figures as rows of text, for the terminal and for Markdown."""

from collections.abc import Iterable, Sequence

from rightpack.evaluation.figures import Figures

FIGURE_HEADERS = ("Pictures", "Wrong", "95% bound", "Confirmed", "Top-1", "Top-5", "Miscounted")


def figure_cells(figures: Figures) -> list[str]:
    shares = (figures.share(count) for count in (figures.confirmed, figures.top_1, figures.top_5))
    return [f"{figures.pictures}", f"{figures.wrong}", f"{figures.wrong_bound:.2%}", *shares, f"{figures.miscounted}"]


def markdown_table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The first column is a label, and the others are figures."""
    rule = ["---", *["---:"] * (len(headers) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (headers, rule, *rows))
