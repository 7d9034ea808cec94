"""The two plots of docs/ranking.md."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from tracebridge.evaluation.backtest import Outcomes

EDGES = np.array([0, 0.05, 0.15, 0.3, 0.45, 0.6, 0.75, 0.9, 1.001])


def plot_calibration(projects: list[Outcomes], path: Path) -> None:
    """How often the best candidate is right depends on how many changes have an issue, so plot 3 mixes."""
    figure = Figure(figsize=(6, 4.5), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color="grey", linestyle=":", label="perfect")
    scores = np.concatenate([np.r_[each.score, each.alarm.clip(0)] for each in projects])
    right = np.concatenate([np.r_[each.place == 0, np.zeros(len(each.alarm))] for each in projects])
    bins = np.digitize(scores, EDGES) - 1
    for deleted, label in ((1, "1 change in 2"), (2, "1 in 3"), (4, "1 in 5")):
        counts = np.concatenate([np.repeat([1, deleted], len(p.score)) / len(p.score) for p in projects])
        means = [np.bincount(bins, counts * values) / np.bincount(bins, counts) for values in (scores, right)]
        axes.plot(*means, marker="o", label=f"{label} has an issue")
    axes.set(xlabel="Score of the best candidate", ylabel="Share that is right", xlim=(0, 1), ylim=(0, 1))
    axes.legend()
    figure.savefig(path, dpi=110)


def plot_precision_and_found(projects: dict[str, Outcomes], path: Path) -> None:
    figure = Figure(figsize=(9.5, 4.2), layout="constrained")
    left, right = figure.subplots(1, 2)
    curves = {}
    for name, outcomes in projects.items():
        figures = [outcomes.figures(threshold) for threshold in np.linspace(0, 0.95, 96).tolist()]
        curves[name] = np.array([(each.found, each.precision, each.false_alarm) for each in figures], float)
    curves["mean"] = np.nanmean(list(curves.values()), axis=0)
    for name, curve in curves.items():
        color, width = ("black", 2.5) if name == "mean" else (None, 1)
        left.plot(curve[:, 0], curve[:, 1], label=name, color=color, linewidth=width)
        right.plot(curve[:, 0], curve[:, 2], color=color, linewidth=width)
    left.set(xlabel="Found", ylabel="Precision", ylim=(0.78, 1.005))
    right.set(xlabel="Found", ylabel="False alarms", ylim=(0, 0.5))
    left.legend(fontsize="small")
    figure.savefig(path, dpi=110)
