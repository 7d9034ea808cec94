"""Sentence by sentence translation by a service, through a cache and within a daily budget."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, date, datetime
from typing import NamedTuple

from tracebridge.text.cache import TranslationCache
from tracebridge.text.client import Client, Failure, Refused, Unavailable
from tracebridge.text.detection import Sentence
from tracebridge.text.segments import INLINE

# What is not urgent, such as a first sync, leaves the rest of the day's budget to pull requests.
BACKGROUND_SHARE = 0.5

_NAME = r"[A-Za-z0-9_]++"
_KEPT = re.compile(
    rf"{INLINE.pattern}|\{{[0-9]{{1,3}}\}}"
    # Paths, dotted names and calls, then snake_case and camelCase.
    rf"|(?<![A-Za-z0-9_À-ɏ])(?:{_NAME}(?:(?:[./]|::){_NAME})++(?:\(\))?|{_NAME}\(\)"
    rf"|(?=[A-Za-z0-9]*_|[A-Z]*+[a-z0-9]++[A-Z]){_NAME})"
)
_PLACEHOLDER = re.compile(r"\{ ?([0-9]{1,3}) ?\}")


class Fetched(NamedTuple):
    """If it is not `complete`, the glossary stands in for some sentences, and `problem` says why."""

    complete: bool = True
    problem: str = ""


class OverBudget(Exception):
    pass


class Service:
    def __init__(
        self,
        client: Client,
        cache: TranslationCache,
        daily_characters: int,
        today: Callable[[], date] = lambda: datetime.now(UTC).date(),
    ) -> None:
        self._client = client
        self._cache = cache
        self._daily_characters = daily_characters
        self._today = today

    def cached(self, sentences: Iterable[Sentence]) -> dict[str, str]:
        """The English of those sentences that were translated before."""
        masked = {sentence.text: mask(sentence.text) for sentence in sentences}
        keys = {text: _key(sent) for text, (sent, _) in masked.items()}
        held = self._cache.get(set(keys.values())) if keys else {}
        return {text: unmask(held[key], masked[text][1]) for text, key in keys.items() if held.get(key)}

    def fetch(self, sentences: Iterable[Sentence], urgent: bool) -> Fetched:
        """Translate the sentences that the cache lacks, the first ones first, and keep them there."""
        wanted = {_key(sent := mask(text)[0]): Sentence(sent, language) for text, language in sentences}
        held = self._cache.get(wanted.keys()) if wanted else {}
        limit = int(self._daily_characters * (1 if urgent else BACKGROUND_SHARE))
        problem = ""
        for batch, language in self._batches(new for key, new in wanted.items() if key not in held):
            try:
                self._translate(batch, language, limit)
            except Unavailable as error:
                # Another language may still work. If none does, `ready` says so without a request.
                problem = problem or str(error)
            except OverBudget:
                return Fetched(False, problem or "the day's translation budget is spent")
        return Fetched(not problem, problem)

    def _batches(self, sentences: Iterable[Sentence]) -> Iterator[tuple[list[str], str]]:
        service = self._client.translator
        batches: dict[str, list[str]] = defaultdict(list)
        for text, language in sentences:
            batch = batches[language]
            size = len(text) + sum(map(len, batch))
            if len(batch) == service.most_sentences or size > service.most_characters:
                yield batches.pop(language), language
            batches[language].append(text)
        yield from ((batch, language) for language, batch in batches.items())

    def _translate(self, batch: list[str], language: str, limit: int) -> None:
        """A batch that is refused, or is more than the budget has left, is tried in halves."""
        try:
            answers = self._paying(batch, language, limit)
        except (Refused, OverBudget) as error:
            if isinstance(error, Refused):
                self._client.check(language)
            if len(batch) > 1:
                self._translate(batch[: len(batch) // 2], language, limit)
                self._translate(batch[len(batch) // 2 :], language, limit)
                return
            if isinstance(error, OverBudget):
                raise
            answers = [""]  # The service works, but not on this sentence: ask no more.
        self._cache.put(dict(zip(map(_key, batch), answers, strict=True)))

    def _paying(self, batch: list[str], language: str, limit: int) -> list[str]:
        self._client.ready(language)
        day, size = self._today(), sum(map(len, batch))
        if not self._cache.spend(day, size, limit):
            raise OverBudget
        try:
            return self._client.translate(batch, language)
        except Failure as error:
            if not error.paid:
                self._cache.spend(day, -size, limit)
            raise


def mask(sentence: str) -> tuple[str, list[str]]:
    """The sentence with {0}, {1} and so on for code, identifiers and URLs, and what those stand for."""
    kept: list[str] = []

    def placeholder(match: re.Match[str]) -> str:
        kept.append(match[0])
        return f"{{{len(kept) - 1}}}"

    # Lone surrogates cannot be sent.
    return _KEPT.sub(placeholder, sentence).encode(errors="replace").decode(), kept


def unmask(english: str, kept: list[str]) -> str:
    """Put back what was masked. What the service dropped goes at the end."""
    unused = dict(enumerate(kept))
    return " ".join(
        [_PLACEHOLDER.sub(lambda match: unused.pop(int(match[1]), ""), english), *unused.values()]
    )


def _key(sentence: str) -> str:
    return hashlib.sha256(sentence.encode()).hexdigest()[:32]
