"""Ranking by topics, from a model of the issues that existed at the time.

A model for every new issue would be too slow, so one is fitted whenever the number of issues has grown by
a fixed share, and later issues are folded into it. Which issues make a model follows from the time alone,
so nothing leaks from the future, and the order in which they arrived does not matter.
"""

import math
from collections.abc import Callable, Collection
from datetime import datetime

import numpy as np

from tracebridge.ranking.answers import make_answer
from tracebridge.ranking.paper.documents import Reader, document
from tracebridge.ranking.paper.topic_models import TopicModel
from tracebridge.ranking.terms import Floats
from tracebridge.ranking.timeline import Timeline
from tracebridge.records import Answer, Change, Issue
from tracebridge.text.vectors import unit

GROWTH = 1.2
# A model is fitted to no more than this many issues, the newest.
MOST_FITTED = 1500


class TopicRanker:
    def __init__(
        self, reader: Reader, fit: Callable[[list[list[str]]], TopicModel], distance: str, threshold: float
    ) -> None:
        self._reader = reader
        self._fit = fit
        self._similarity = {"cosine": cosine, "hellinger": hellinger}[distance]
        self._threshold = threshold
        self._timeline = Timeline()
        self._fitted: list[int] = []
        self._model: TopicModel | None = None
        self._places: dict[int, Floats] = {}

    def put_issue(self, issue: Issue) -> None:
        old = self._timeline.issues.get(issue.number)
        if old and document(old) != document(issue):
            self._forget(issue.number)
        self._timeline.put(issue)

    def remove_issue(self, number: int) -> None:
        self._forget(number)
        self._timeline.remove(number)

    def put_change(self, change: Change) -> None:
        """Earlier changes play no part in the topics."""

    def rank(
        self,
        change: Change,
        at: datetime | None,
        *,
        top: int = 3,
        also_open: Collection[int] = (),
        exclude: Collection[int] = (),
        confidence: float | None = None,
        explain: bool = True,
    ) -> Answer:
        numbers, issues = self._timeline.candidates(at, also_open, exclude), self._timeline.issues
        if not len(numbers):
            return Answer()
        text, scores = document(change), np.zeros(len(numbers))
        if model := self._model_at(at):
            for number in set(numbers.tolist()) - self._places.keys():
                self._places[number] = model(self._reader.terms(document(issues[number])))
            places = np.array([self._places[number] for number in numbers.tolist()])
            scores = self._similarity(places, model(self._reader.terms(text))).astype(float).round(5)
        return make_answer(
            numbers,
            scores,
            top=top,
            threshold=self._threshold if confidence is None else confidence,
            reasons=(lambda i: self._reader.shared_words(text, document(issues[int(numbers[i])])))
            if explain
            else None,
        )

    def _model_at(self, at: datetime | None) -> TopicModel | None:
        issues = self._timeline.issues
        existing = self._timeline.newest(at, len(issues))
        count = len(existing) if at is None else _last_step(len(existing))
        fitted = existing[:count][-MOST_FITTED:].tolist()
        if fitted != self._fitted:
            texts = [terms for number in fitted if (terms := self._reader.terms(document(issues[number])))]
            self._fitted, self._model, self._places = fitted, self._fit(texts) if texts else None, {}
        return self._model if fitted else None

    def _forget(self, number: int) -> None:
        self._places.pop(number, None)
        if number in self._fitted:
            self._fitted = []


def cosine(issues: Floats, change: Floats) -> Floats:
    return unit(issues) @ unit(change)


def hellinger(issues: Floats, change: Floats) -> Floats:
    """One less the Hellinger distance, each topic's share being its part of the whole magnitude."""

    def roots(places: Floats) -> Floats:
        return unit(np.sqrt(np.abs(places)))

    return np.asarray(1 - np.sqrt(np.maximum(1 - roots(issues) @ roots(change), 0)), np.float32)


def _last_step(count: int) -> int:
    """The largest of 1, 2, 3 ... 10, 12, 14 ..., each GROWTH times the last, that is at most `count`."""
    step = 0
    while (following := max(step + 1, math.floor(step * GROWTH))) <= count:
        step = following
    return step
