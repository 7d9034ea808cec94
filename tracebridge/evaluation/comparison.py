"""Measure methods on a corpus's known links, and compare them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from statistics import fmean

import numpy as np

from tracebridge.errors import TracebridgeError
from tracebridge.evaluation.corpus import Corpus
from tracebridge.evaluation.languages import crosses_languages, pruned
from tracebridge.evaluation.metrics import average_precision, first_place
from tracebridge.evaluation.replay import play, replay
from tracebridge.evaluation.statistics import Difference, difference
from tracebridge.ranking.ranker import Ranker
from tracebridge.records import Answer, Change, Issue
from tracebridge.text.shares import language_shares

HITS = (1, 3, 5, 10)

# By name. None stands for a figure that the corpus cannot give.
Figures = dict[str, float | None]


@dataclass(frozen=True)
class Exam:
    """A corpus, and the linked changes that every method is asked about."""

    name: str
    corpus: Corpus
    # For each asked change, whether its link crosses languages.
    asked: dict[str, bool]
    timed: bool
    foreign_terms: dict[str, float]
    warnings: list[str]


@dataclass(frozen=True)
class Result:
    corpus: str
    method: str
    figures: Figures
    # The average precision of each change's own list.
    by_change: list[float]


@dataclass(frozen=True)
class Comparison:
    first: str
    second: str
    # Of AP, corpus by corpus as in the paper; and of each change's own AP, over all corpora.
    corpora: Difference | None
    changes: Difference | None


def set_exam(name: str, corpus: Corpus, *, prune: bool, most_questions: int) -> Exam:
    numbers, warnings = {issue.number for issue in corpus.issues}, []
    if lost := sum(number not in numbers for change in corpus.changes for number in change.issues):
        warnings.append(f"{lost} of its links name issues that it lacks, and are left out.")
    changes = [replace(c, issues=tuple(sorted(numbers.intersection(c.issues)))) for c in corpus.changes]
    corpus = Corpus(corpus.issues, changes)
    if not any(change.issues for change in changes):
        raise TracebridgeError(
            f"{name} has no change that is linked to one of its issues: nothing to measure."
        )
    if prune:
        corpus = pruned(corpus)
    linked = [change for change in corpus.changes if change.issues]
    if len(linked) > most_questions:
        warnings.append(
            f"Only the latest {most_questions:,} of its {len(linked):,} linked changes are asked."
        )
        linked = linked[-most_questions:]
    merges = sum(len(change.issues) for change in linked if change.kind == "merge")
    links = sum(len(change.issues) for change in linked)
    if 2 * merges > links:
        warnings.append(
            f"{merges / links:.0%} of its links start at a merge commit, and so only tie a merge to its own"
            " pull request, whose title it often repeats. The figures say little about finding issues."
        )
    records: list[Issue | Change] = [*corpus.issues, *corpus.changes]
    return Exam(
        name,
        corpus,
        crosses_languages(Corpus(corpus.issues, linked)),
        timed=any(c.created_at for c in linked) and any(i.created_at or i.closed_at for i in corpus.issues),
        foreign_terms=language_shares(f"{record.title}\n{record.body}" for record in records).fractions(),
        warnings=warnings,
    )


def measure(exam: Exam, method: str, new_ranker: Callable[[], Ranker]) -> Result:
    """All figures but `ap_untimed` use the time heuristic, where the corpus has times."""
    corpus = exam.corpus
    # Without times nothing says which links came first, so none is shown.
    hidden = [replace(change, issues=(), rejected=()) for change in corpus.changes]
    ranker, links = new_ranker(), {change.id: change.issues for change in corpus.changes}
    marks = _Marks(
        (replace(change, issues=links[change.id]), ranker.rank(change, None, top=0, explain=False))
        for change in play(ranker, corpus.issues, hidden)
        if change.id in exam.asked
    )
    figures: Figures = {"ap": None, "ap_untimed": marks.ap}
    if exam.timed:
        answers = replay(
            new_ranker(), corpus.issues, corpus.changes, asked=lambda c: c.id in exam.asked, top=0
        )
        marks = _Marks(answers)
        figures["ap"] = marks.ap
    places = marks.places
    figures |= {"map": _mean(marks.by_change), "mrr": _mean(1 / place for place in places.values())}
    figures |= {f"hit@{k}": _mean(place <= k for place in places.values()) for k in HITS}
    for group, crossing in (("same", False), ("cross", True)):
        among = [place for change, place in places.items() if exam.asked[change] == crossing]
        figures[f"{group}_hit@1"] = _mean(place == 1 for place in among)
        figures[f"{group}_mrr"] = _mean(1 / place for place in among)
    figures |= {"found": sum(marks.offers) / len(places), "precision": _mean(marks.offers)}
    return Result(exam.name, method, figures, marks.by_change)


def mean_figures(results: Sequence[Result]) -> Figures:
    """Over the corpora that give each figure, every corpus counting alike."""
    return {
        name: _mean(value for result in results if (value := result.figures[name]) is not None)
        for name in results[0].figures
    }


def main_ap(figures: Figures) -> float:
    """As the paper reports it: with the time heuristic, where there are times."""
    return (figures["ap_untimed"] if figures["ap"] is None else figures["ap"]) or 0.0


def by_method(results: Iterable[Result]) -> dict[str, list[Result]]:
    grouped: dict[str, list[Result]] = {}
    for result in results:
        grouped.setdefault(result.method, []).append(result)
    return grouped


def compare(results: Sequence[Result]) -> list[Comparison]:
    """Every pair of methods, the one with the higher mean AP first."""
    grouped = by_method(results)
    aps = {method: [main_ap(result.figures) for result in own] for method, own in grouped.items()}
    changes = {method: [ap for result in own for ap in result.by_change] for method, own in grouped.items()}
    return [
        Comparison(one, other, difference(aps[one], aps[other]), difference(changes[one], changes[other]))
        for one, other in combinations(sorted(grouped, key=lambda method: -fmean(aps[method])), 2)
    ]


class _Marks:
    """Answers beside the truth, keeping no more of them than the figures need."""

    def __init__(self, answers: Iterable[tuple[Change, Answer]]) -> None:
        self.places: dict[str, float] = {}
        self.by_change: list[float] = []
        self.offers: list[bool] = []
        all_scores, all_right, links = [], [], 0
        for change, answer in answers:
            scores = np.array([candidate.score for candidate in answer.candidates], np.float32)
            right = np.isin([candidate.issue for candidate in answer.candidates], change.issues)
            self.places[change.id] = first_place(right)
            self.by_change.append(average_precision(scores, right, len(change.issues)))
            self.offers += [number in change.issues for number in answer.suggested]
            all_scores.append(scores)
            all_right.append(right)
            links += len(change.issues)
        self.ap = average_precision(np.concatenate(all_scores), np.concatenate(all_right), links)


def _mean(values: Iterable[float]) -> float | None:
    listed = list(values)
    return fmean(listed) if listed else None
