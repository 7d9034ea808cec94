"""A comparison of methods as a picture."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from tracebridge.evaluation.comparison import Result, by_method, main_ap, mean_figures


def save_plot(results: Sequence[Result], path: Path) -> None:
    """The spread of AP over the corpora, as in the paper's Figure 4, beside hit@1 by kind of link."""
    grouped = by_method(results)
    rows = range(len(grouped))
    figure = Figure(figsize=(11, 2.2 + 0.36 * len(grouped)), layout="constrained")
    spread, languages = figure.subplots(1, 2, sharey=True)

    aps = [[main_ap(result.figures) for result in own] for own in grouped.values()]
    spread.boxplot(
        aps, positions=rows, orientation="horizontal", showfliers=False, medianprops={"color": "k"}
    )
    corpora = [result.corpus for result in next(iter(grouped.values()))]
    for column, corpus in enumerate(corpora):
        label = corpus.replace("$", r"\$").lstrip("_")
        marker = "osD^v<>"[column % 7]
        spread.scatter([own[column] for own in aps], rows, 22, marker=marker, label=label, zorder=3)
    spread.set_yticks(rows, list(grouped))
    spread.invert_yaxis()
    spread.set_title("Average precision, by corpus")

    means = [mean_figures(own) for own in grouped.values()]
    for shift, kind, colour in ((-0.2, "same", "#b0b7c0"), (0.2, "cross", "#24496e")):
        hits = [figures[f"{kind}_hit@1"] or 0 for figures in means]
        languages.barh(
            [row + shift for row in rows], hits, 0.38, color=colour, label=f"{kind}-language links"
        )
    languages.set_title("Right issue first (hit@1), mean of corpora")

    for axes in (spread, languages):
        axes.set_xlim(0, 1.02)
        axes.set_axisbelow(True)
        axes.grid(axis="x", color="#e4e4e4")
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.1), ncols=3, frameon=False, fontsize="small")
    figure.savefig(path, dpi=110)
