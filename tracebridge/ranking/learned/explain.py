"""Reasons for a candidate: the kinds of evidence that lifted it most above an ordinary open issue."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from tracebridge.ranking.index import Entry
from tracebridge.ranking.learned import context
from tracebridge.ranking.learned.evidence import Evidence, EvidenceIndex
from tracebridge.ranking.learned.features import FEATURES
from tracebridge.ranking.learned.fields import (
    MAX_COMMENT_CHARACTERS,
    ChangeFields,
    IssueFields,
    translated_part,
)
from tracebridge.ranking.reading import body_of, change_body, title_of
from tracebridge.ranking.timeline import seconds
from tracebridge.ranking.weights import Model
from tracebridge.records import Change, Issue, Reason
from tracebridge.text.analyzer import Analyzer

MAX_REASONS = 3
SHOWN_WORDS = 4
SHOWN_PAIRS = 4
# In log-odds. Less than this is no reason.
LEAST_LIFT = 0.1
# Words more common than this say nothing to a reader.
LEAST_RARITY = 0.25
# A time longer ago than this is not worth telling.
LATELY = 60 * context.DAY

# The change's field and the issue's field in which each kind of reason finds its words.
_FIELDS = {
    "title": ("title", "title"),
    "words": ("text", "text"),
    "paths": ("paths", "text"),
    "diff": ("diff", "text"),
    "comments": ("text", "comments"),
}


class Word(NamedTuple):
    written: str
    # Only for a word that matches through its translation.
    english: str = ""


def words_of(analyzer: Analyzer, entry: Entry) -> dict[str, Word]:
    issue = entry.issue
    comments = (body_of(comment, MAX_COMMENT_CHARACTERS) for comment in issue.comments)
    return _words(analyzer, "\n".join([title_of(issue), body_of(issue), *comments]), issue.translation)


def _words(analyzer: Analyzer, text: str, translation: str) -> dict[str, Word]:
    """By term, the word as the text writes it, or else the foreign word that it translates."""
    words = {term: Word(*pair) for term, pair in analyzer.translate(text, translation).pairs.items()}
    return words | {term: Word(word) for term, word in analyzer.written_forms(text).items()}


def _chosen(found: list[tuple[float, Reason]]) -> tuple[Reason, ...]:
    """Those with the most lift. All translated pairs make one reason, in the order in which they came."""
    pairs = tuple(term for _, reason in found if reason.kind == "translation" for term in reason.terms)
    by_kind = {reason.kind: reason for _, reason in sorted(found, key=lambda pair: -pair[0])}
    if pairs:
        by_kind["translation"] = Reason("translation", pairs[: 2 * SHOWN_PAIRS])
    telling = [reason for reason in by_kind.values() if not _is_one_plain_word(reason)]
    return tuple((telling or list(by_kind.values()))[:MAX_REASONS])


def _is_one_plain_word(reason: Reason) -> bool:
    """An everyday word that two long texts share convinces nobody."""
    if reason.kind not in _FIELDS or reason.kind == "title" or len(reason.terms) > 1:
        return False
    word = reason.terms[0]
    return word.isascii() and word.isalpha() and word[1:].islower()


class Explainer:
    def __init__(
        self,
        index: EvidenceIndex,
        change: Change,
        evidence: Evidence,
        model: Model,
        issue_words: Callable[[Entry], dict[str, Word]],
    ) -> None:
        self._index, self._change, self._evidence, self._model = index, change, evidence, model
        self._issue_words = issue_words

    def reasons(self, position: int) -> tuple[Reason, ...]:
        entry, lifts = self._evidence.snapshot.entries[position], self._lifts(position)
        theirs, said = self._by_id(self._issue_words(entry)), set[str]()
        found: list[tuple[float, Reason]] = []
        # Shared title words are the clearest, so they go first, before another reason uses them up.
        for kind in sorted(lifts, key=lambda kind: (kind != "title", -lifts[kind])):
            reasons = self._shared(kind, entry, theirs, said) if kind in _FIELDS else self._fact(kind, entry)
            found += [(lifts[kind], reason) for reason in reasons]
        return _chosen(found or [(0, reason) for reason in self._shared("words", entry, theirs, said)])

    def _lifts(self, position: int) -> dict[str, float]:
        lifts: defaultdict[str, float] = defaultdict(float)
        for name, value in zip(FEATURES, self._evidence.table[position].tolist(), strict=True):
            if name in self._model.weights:
                lift = self._model.weights[name] * (value - self._model.typical[name])
                lifts[FEATURES[name].reason] += lift
        if self._is_own(self._evidence.snapshot.entries[position].issue):
            lifts["own"] += max(0, lifts.pop("recent", 0))
        return {kind: lift for kind, lift in lifts.items() if lift >= LEAST_LIFT}

    def _shared(self, kind: str, entry: Entry, theirs: dict[int, Word], said: set[str]) -> Iterator[Reason]:
        """The weightiest words that the two fields share, leaving out what `said` holds and adding to it."""
        if kind == "paths" and (path := self._named_path(entry.issue)):
            yield Reason("file", (path,))
            return
        ours = {} if kind == "paths" else self._diff_words if kind == "diff" else self._prose_words
        words, pairs = list[str](), list[str]()
        for term in self._shared_terms(kind, entry, theirs):
            their = theirs[term]
            our, key = ours.get(term) or Word(their.english or their.written), their.written.lower()
            if len(key) < 2 or key.isdigit() or any(key in old or old in key for old in said):
                continue
            if not our.english and not their.english and len(words) < SHOWN_WORDS:
                words.append(their.written)
                said.add(key)
            elif (our.english or their.english) and our.written.lower() != key:
                pairs += [our.written, their.written]
                said.add(key)
        if words:
            yield Reason(kind, tuple(words))
        if pairs:
            yield Reason("translation", tuple(pairs))

    def _shared_terms(self, kind: str, entry: Entry, words: dict[int, Word]) -> list[int]:
        our_field, their_field = _FIELDS[kind]
        ours = self._evidence.query.field(ChangeFields._fields.index(our_field))
        theirs = entry.bags.field(IssueFields._fields.index(their_field))
        idf = self._evidence.idf
        return sorted(
            (term for term in ours.keys() & theirs & words.keys() if idf[term] >= LEAST_RARITY),
            # A whole identifier comes before its parts.
            key=lambda t: (-ours[t] * theirs[t] * idf[t] ** 2, -len(words[t].written), words[t]),
        )

    def _fact(self, kind: str, entry: Entry) -> Iterator[Reason]:
        change, issue, moment = self._change, entry.issue, self._evidence.moment
        age, closing = moment - entry.opened, seconds(issue.closed_at) - moment
        match kind:
            case "own" if self._is_own(issue):
                yield Reason("own-recent", seconds=age) if 0 <= age < LATELY else Reason("own")
            case "recent" if 0 <= age < LATELY:
                yield Reason(kind, seconds=age)
            case "active" if issue.comments and 0 <= moment - seconds(issue.comments[-1].created_at) < LATELY:
                yield Reason(kind, seconds=context.nearest(issue.comments, moment))
            case "continues" if change.author and any(link.author == change.author for link in entry.links):
                yield Reason(kind)
            case "same-files" if paths := self._paths & {f.path for link in entry.links for f in link.files}:
                yield Reason(kind, (min(paths),))
            case "closed" if 0 <= closing < LATELY:
                yield Reason(kind, seconds=closing)
            case "branch":
                yield Reason(kind, (change.branch,))
            case "commented" | "assigned":
                yield Reason(kind)

    def _is_own(self, issue: Issue) -> bool:
        return bool(issue.author) and issue.author == self._change.author

    def _named_path(self, issue: Issue) -> str:
        """The changed file that the issue names most fully, in a stack trace or anywhere else."""
        text = f"{issue.title}\n{body_of(issue)}"
        named = [
            (path in text, len(name), path)
            for path in self._paths
            if "." in (name := path.rpartition("/")[2]) and name in text
        ]
        return max(named)[2] if named else ""

    @cached_property
    def _paths(self) -> set[str]:
        return {file.path for file in self._evidence.files}

    @cached_property
    def _prose_words(self) -> dict[int, Word]:
        text = f"{title_of(self._change)}\n{change_body(self._change)}"
        return self._by_id(_words(self._index.analyzer, text, self._change.translation))

    @cached_property
    def _diff_words(self) -> dict[int, Word]:
        """Only those that match through their translation: the rest are shown as the issue writes them."""
        analyzer, code = self._index.analyzer, translated_part(self._evidence.files)
        pairs = analyzer.translate(code, code=True).pairs
        own = set(analyzer.terms(code)) if pairs else set()
        return self._by_id({term: Word(*pair) for term, pair in pairs.items() if term not in own})

    def _by_id(self, words: dict[str, Word]) -> dict[int, Word]:
        return dict(zip(self._index.vocabulary.find(words).tolist(), words.values(), strict=True))
