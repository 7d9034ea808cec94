"""Reasons for a candidate: the kinds of evidence that lifted it most above an ordinary open issue."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from tracebridge.ranking.index import Entry
from tracebridge.ranking.learned import context
from tracebridge.ranking.learned.evidence import Evidence, EvidenceIndex
from tracebridge.ranking.learned.features import FEATURES
from tracebridge.ranking.learned.fields import MAX_COMMENT_CHARACTERS, ChangeFields, IssueFields
from tracebridge.ranking.reading import body_of, change_body, title_of
from tracebridge.ranking.timeline import seconds
from tracebridge.ranking.weights import Model
from tracebridge.records import Change, Issue, Reason

MAX_REASONS = 3
SHOWN_WORDS = 4
SHOWN_PAIRS = 2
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
    "file": ("paths", "text"),
    "diff": ("diff", "text"),
    "comments": ("text", "comments"),
}


class Word(NamedTuple):
    written: str
    # Only for a word that matches through its translation.
    english: str = ""


class Explainer:
    def __init__(self, index: EvidenceIndex, change: Change, evidence: Evidence, model: Model) -> None:
        self._index, self._change, self._evidence, self._model = index, change, evidence, model

    def reasons(self, position: int) -> tuple[Reason, ...]:
        entry = self._evidence.snapshot.entries[position]
        lifts: defaultdict[str, float] = defaultdict(float)
        for name, value in zip(FEATURES, self._evidence.table[position].tolist(), strict=True):
            if name in self._model.weights:
                lifts[FEATURES[name].reason] += self._model.weights[name] * (
                    value - self._model.typical[name]
                )
        if self._is_own(entry.issue):
            lifts["own"] += max(0, lifts.pop("recent", 0))
        theirs, said = self._words_of(entry.issue), set[str]()
        # Shared title words are the clearest, so they go first, before another reason uses them up.
        kinds = sorted(
            (kind for kind in lifts if lifts[kind] >= LEAST_LIFT), key=lambda kind: kind != "title"
        )
        found = [
            (lifts[kind], reason)
            for kind in kinds
            for reason in (
                self._shared(kind, entry, theirs, said) if kind in _FIELDS else self._fact(kind, entry)
            )
        ]
        by_kind: dict[str, Reason] = {}
        for _, reason in sorted(found, key=lambda pair: -pair[0]):
            by_kind.setdefault(reason.kind, reason)
        return tuple(by_kind.values())[:MAX_REASONS] or tuple(self._shared("words", entry, theirs, said))

    def _shared(self, kind: str, entry: Entry, theirs: dict[int, Word], said: set[str]) -> Iterator[Reason]:
        """The rarest words that the two fields share, leaving out what `said` holds and adding to it."""
        if kind == "file" and (path := self._named_path(entry.issue)):
            yield Reason("file", (path,))
            return
        our_field, their_field = _FIELDS[kind]
        shared = set(self._evidence.query.field(ChangeFields._fields.index(our_field)).tolist())
        shared &= theirs.keys() & entry.bags.field(IssueFields._fields.index(their_field)).tolist()
        idf, ours = self._evidence.idf, self._our_words if our_field in ("title", "text") else {}
        words, pairs = list[str](), list[str]()
        for term in sorted(shared, key=lambda term: (-idf[term], -len(theirs[term].written), theirs[term])):
            their = theirs[term]
            our = ours.get(term) or Word(their.english or their.written)
            key = their.written.lower()
            if idf[term] < LEAST_RARITY or key.isdigit() or any(key in old or old in key for old in said):
                continue
            if not our.english and not their.english and len(words) < SHOWN_WORDS:
                words.append(their.written)
                said.add(key)
            elif our.english + their.english and our.written.lower() != key and len(pairs) < 2 * SHOWN_PAIRS:
                pairs += [our.written, their.written]
                said.add(key)
        if words:
            yield Reason("diff" if kind == "file" else kind, tuple(words))
        if pairs:
            yield Reason("translation", tuple(pairs))

    def _fact(self, kind: str, entry: Entry) -> Iterator[Reason]:
        change, issue, moment = self._change, entry.issue, self._evidence.moment
        age, quiet = moment - seconds(issue.created_at), context.nearest(issue.comments, moment)
        paths = {file.path for file in self._evidence.files}
        paths &= {file.path for link in entry.links for file in link.files}
        match kind:
            case "own" if self._is_own(issue):
                yield Reason("own-recent", seconds=age) if 0 <= age < LATELY else Reason("own")
            case "recent" if 0 <= age < LATELY:
                yield Reason(kind, seconds=age)
            case "active" if quiet < LATELY and seconds(issue.comments[-1].created_at) <= moment:
                yield Reason(kind, seconds=quiet)
            case "continues" if change.author and any(link.author == change.author for link in entry.links):
                yield Reason(kind)
            case "same-files" if paths:
                yield Reason(kind, (min(paths),))
            case "closed" if 0 <= seconds(issue.closed_at) - moment < LATELY:
                yield Reason(kind, seconds=seconds(issue.closed_at) - moment)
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
            (file.path in text, len(name), file.path)
            for file in self._evidence.files
            if "." in (name := file.path.rpartition("/")[2]) and name in text
        ]
        return max(named)[2] if named else ""

    @cached_property
    def _our_words(self) -> dict[int, Word]:
        return self._words([title_of(self._change), change_body(self._change)], self._change.translation)

    def _words_of(self, issue: Issue) -> dict[int, Word]:
        comments = (body_of(comment, MAX_COMMENT_CHARACTERS) for comment in issue.comments)
        return self._words([title_of(issue), body_of(issue), *comments], issue.translation)

    def _words(self, texts: list[str], translation: str) -> dict[int, Word]:
        """By term id, the word as the texts write it, or else the foreign word that it translates."""
        analyzer, text = self._index.analyzer, "\n".join(texts)
        words = {term: Word(*pair) for term, pair in analyzer.translate(text, translation).pairs.items()}
        words |= {term: Word(word) for term, word in analyzer.written_forms(text).items()}
        return dict(zip(self._index.vocabulary.find(words).tolist(), words.values(), strict=True))
