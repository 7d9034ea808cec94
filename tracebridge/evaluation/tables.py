"""A comparison of methods as text and as JSON."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from tracebridge.evaluation.comparison import Comparison, Exam, Figures, Result, by_method, mean_figures
from tracebridge.evaluation.statistics import Difference
from tracebridge.text.shares import LANGUAGE_NAMES

_COLUMNS = {
    "ap": "AP",
    "ap_untimed": "untimed",
    "map": "MAP",
    "mrr": "MRR",
    "hit@1": "hit@1",
    "hit@3": "hit@3",
    "hit@10": "hit@10",
    "same_hit@1": "same",
    "cross_hit@1": "cross",
}
_LEGEND = """\
AP is the paper's average precision over all pairs, with the time heuristic; untimed is without it.
same and cross are hit@1 where a change and its issue are in one language, and in two."""
_TEST_LEGEND = """\
gain is the difference in AP, p is Wilcoxon's signed-rank test (uncorrected), d is Cohen's effect size.
Over corpora, as in the paper, it takes six for p to get under .05."""


def as_json(exams: Sequence[Exam], results: Sequence[Result], comparisons: Sequence[Comparison]) -> Any:
    corpora = [
        {
            "name": exam.name,
            "issues": len(exam.corpus.issues),
            "questions": len(exam.asked),
            "cross_language": sum(exam.asked.values()),
            "foreign_terms": exam.foreign_terms,
            "warnings": exam.warnings,
            "methods": {result.method: result.figures for result in results if result.corpus == exam.name},
        }
        for exam in exams
    ]
    return {
        "corpora": corpora,
        "mean": {method: mean_figures(own) for method, own in by_method(results).items()},
        "comparisons": list(map(asdict, comparisons)),
    }


def as_text(exams: Sequence[Exam], results: Sequence[Result], comparisons: Sequence[Comparison]) -> str:
    parts = [
        _figures(
            _heading(exam),
            {result.method: result.figures for result in results if result.corpus == exam.name},
        )
        for exam in exams
    ]
    if len(exams) > 1:
        means = {method: mean_figures(own) for method, own in by_method(results).items()}
        parts.append(_figures(f"Mean of {len(exams)} corpora", means))
    parts.append(_LEGEND)
    if comparisons:
        # Every pair is too many to read: the best against the rest, and what translation does to each.
        shown = [
            pair
            for pair in comparisons
            if pair.first == comparisons[0].first
            or pair.first.removesuffix("-tr") == pair.second.removesuffix("-tr")
        ]
        rows = [
            [f"{pair.first} over {pair.second}", *_test(pair.corpora), *_test(pair.changes)] for pair in shown
        ]
        parts += [_table(["", "corpora: gain", "p", "d", "changes: gain", "p", "d"], rows), _TEST_LEGEND]
    return "\n\n".join(parts)


def _heading(exam: Exam) -> str:
    foreign = [
        f"{share:.0%} {LANGUAGE_NAMES.get(code, code)}"
        for code, share in exam.foreign_terms.items()
        if share >= 0.005
    ]
    return (
        f"{exam.name}: {len(exam.corpus.issues):,} issues, {len(exam.asked):,} linked changes,"
        f" {sum(exam.asked.values()):,} across languages; terms {', '.join(foreign) or 'all English'}"
    )


def _figures(heading: str, methods: dict[str, Figures]) -> str:
    rows = [[method, *(_number(figures[name]) for name in _COLUMNS)] for method, figures in methods.items()]
    return f"{heading}\n{_table(['method', *_COLUMNS.values()], rows)}"


def _test(test: Difference | None) -> list[str]:
    if test is None:
        return ["-"] * 3
    return [f"{test.mean:+.3f}", "<0.001" if test.p < 0.001 else _number(test.p), _number(test.d, 2)]


def _number(value: float | None, digits: int = 3) -> str:
    return "-" if value is None else f"{value:.{digits}f}"


def _table(header: list[str], rows: list[list[str]]) -> str:
    first, *widths = (max(map(len, column)) for column in zip(header, *rows, strict=True))
    return "\n".join(
        "  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in [header, *rows]
    )
