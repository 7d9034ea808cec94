"""From an audit's report to its review queue."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from tracebridge.audit.findings import unlinked
from tracebridge.audit.report import Candidate, Report, Review, Unit
from tracebridge.audit.sections import reasons, shown_candidates
from tracebridge.history.records import History
from tracebridge.output.progress import Progress
from tracebridge.records import Change, Issue
from tracebridge.review.cards import Card, Proposal
from tracebridge.review.excerpts import excerpt, issue_excerpt
from tracebridge.review.matching import Vocabulary, common_terms, matching_words, vocabulary
from tracebridge.text.analyzer import Analyzer

MAX_PATHS = 12


def review_queue(
    report: Report, history: History, analyzer: Analyzer, reviews: Iterable[Review], progress: Progress
) -> list[Proposal]:
    """`report` is under no reviews. Reviewed pairs are in the queue too, for the day that they are undone."""
    issues = history.tracker.issues
    reviewed = defaultdict(set)
    for review in reviews:
        if review.issue in issues:
            reviewed[review.change].add(review.issue)
    proposed = [(unit, found) for unit in unlinked(report) if (found := _proposed(unit, reviewed[unit.id]))]
    progress("Marking the matching words", 0, len(proposed))
    numbers = {candidate.issue for _, found in proposed for candidate in found}
    of_issue = {number: _issue_vocabulary(analyzer, issues[number]) for number in numbers}
    common = common_terms(of_issue.values())
    changes = {work.change.id: work.change for work in history.work}
    cards = []
    for done, (unit, found) in enumerate(proposed, 1):
        card = _change_card(unit, changes[unit.id])
        of_change = vocabulary(analyzer, [card.title, card.body, " ".join(card.paths)])
        for candidate in found:
            change_words, issue_words = matching_words(of_change, of_issue[candidate.issue], common)
            pair = {
                "score": candidate.score or None,
                "confident": candidate.suggested,
                "reasons": tuple(reasons(unit, candidate)),
                "change_words": change_words,
                "issue_words": issue_words,
                "rivals": tuple(other.issue for other in found if other is not candidate),
            }
            cards.append((unit.id, candidate.issue, card.model_copy(update=pair)))
        progress("Marking the matching words", done, len(proposed))
    cards.sort(key=lambda entry: -(entry[2].score or 0))
    return [Proposal(place, *entry) for place, entry in enumerate(cards)]


def _proposed(unit: Unit, reviewed: Collection[int]) -> list[Candidate]:
    """An issue that the ranker did not list has the score 0."""
    ranked = {candidate.issue: candidate for candidate in unit.candidates}
    numbers = dict.fromkeys([*(each.issue for each in shown_candidates(unit)), *unit.named_by, *reviewed])
    return [ranked.get(number) or Candidate(issue=number, score=0) for number in numbers]


def _change_card(unit: Unit, change: Change) -> Card:
    # A pull request's only commit usually repeats its title.
    messages = (message.strip() for message in change.commit_messages if message.strip() != change.title)
    return Card(
        label=unit.label,
        pull=unit.pull,
        title=unit.title,
        body=excerpt("\n\n".join(dict.fromkeys([change.body, *messages]))),
        author=unit.author,
        date=unit.date,
        paths=unit.paths[:MAX_PATHS],
        files=len(unit.paths),
    )


def _issue_vocabulary(analyzer: Analyzer, issue: Issue) -> Vocabulary:
    shown = issue_excerpt(issue)
    return vocabulary(analyzer, [issue.title, shown.body, *(comment.body for comment in shown.comments)])
