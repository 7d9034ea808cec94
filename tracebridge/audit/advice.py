"""The likely issues of one local change, from a snapshot, and their wording."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlsplit

from tracebridge.evaluation.replay import answer_row
from tracebridge.history.snapshot import Snapshot
from tracebridge.output.figures import WORTH_SHOWING, probability
from tracebridge.output.terminal import one_line
from tracebridge.ranking.methods import DEFAULT
from tracebridge.ranking.reasons import describe
from tracebridge.ranking.registry import make_ranker
from tracebridge.ranking.weights import read_weights
from tracebridge.records import Answer, Candidate, Change
from tracebridge.references import Links, change_references, links_among
from tracebridge.settings import Settings
from tracebridge.text.loading import load_analyzer

STALE_DAYS = 7


@dataclass(frozen=True)
class Advice:
    change: Change
    links: Links
    answer: Answer
    titles: dict[int, str]
    notes: tuple[str, ...]


def advise(change: Change, snapshot: Snapshot, settings: Settings, top: int, weights: Path | None) -> Advice:
    """Touches no network. A change that already links an issue is not ranked."""
    titles = {issue.number: issue.title for issue in snapshot.issues}
    messages = (f"{change.title}\n\n{change.body}", *change.commit_messages)
    references = change_references("", "", messages, snapshot.repository, urlsplit(settings.web_url).netloc)
    links = links_among(references, titles.__contains__)
    # The issue may be newer than the cache.
    links |= links_among([reference for reference in references if reference.closes], lambda _: True)
    age = (datetime.now(UTC) - snapshot.taken_at).days
    notes = [f"The cached issues are {age} days old: run tracebridge suggest --refresh."] * (
        age >= STALE_DAYS
    )
    if links:
        return Advice(change, links, Answer(), titles, tuple(notes))
    analyzer = load_analyzer(settings, glossary=snapshot.glossary, download=False)
    ranker = make_ranker(DEFAULT, analyzer, weights=read_weights(weights) if weights else None)
    for issue in snapshot.issues:
        ranker.put_issue(issue)
    for earlier in snapshot.changes:
        ranker.put_change(earlier)
    answer = ranker.rank(change, change.created_at, top=top)
    return Advice(change, links, answer, titles, (*notes, *analyzer.missing))


def as_json(advice: Advice) -> str:
    row = answer_row(advice.change, advice.answer)
    for candidate in row["candidates"]:
        candidate["title"] = advice.titles[candidate["issue"]]
    return json.dumps({**row, "issues": advice.links.issues}, ensure_ascii=False, indent=1)


def as_text(advice: Advice) -> str:
    if advice.links:
        titles = (one_line(f"#{number} {advice.titles.get(number, '')}") for number in advice.links.issues)
        return "\n  ".join(["Already linked to:", *titles])
    lines = [_verdict(advice)]
    for candidate in _shown(advice):
        title = one_line(advice.titles[candidate.issue])
        lines.append(f"{probability(candidate.score):>5}  #{candidate.issue} {title}")
        lines += [f"{'':7}{one_line(describe(reason))}" for reason in candidate.reasons]
    return "\n".join(lines)


def as_comments(advice: Advice) -> list[str]:
    """The lines for a commit message, without the mark that makes them comments."""
    lines = []
    for candidate in _shown(advice):
        lines += [
            f"{probability(candidate.score)}: {advice.titles[candidate.issue]}",
            f"Refs #{candidate.issue}",
        ]
    return (
        [f"tracebridge: {_verdict(advice)} Uncomment a Refs line to link it.", *lines, *advice.notes]
        if lines
        else []
    )


def _verdict(advice: Advice) -> str:
    if advice.answer.suggested:
        return f"This likely belongs to #{advice.answer.suggested[0]}."
    return "No confident match; these are possible." if any(_shown(advice)) else "No likely issue."


def _shown(advice: Advice) -> Iterator[Candidate]:
    return (candidate for candidate in advice.answer.candidates if candidate.score >= WORTH_SHOWING)
