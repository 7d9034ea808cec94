"""From a history to its report. The command and the App both audit through here."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from tracebridge.audit.findings import conclude
from tracebridge.audit.naming import named_by
from tracebridge.audit.report import Backtest, Candidate, Commit, IssueRow, Report, Review, Scope, Unit
from tracebridge.evaluation.backtest import backtest
from tracebridge.evaluation.corpus import Corpus
from tracebridge.evaluation.replay import play
from tracebridge.history.corpus import to_corpus
from tracebridge.history.records import History, Tracker, Work
from tracebridge.output.progress import Progress, no_progress
from tracebridge.ranking.methods import DEFAULT
from tracebridge.ranking.reasons import describe
from tracebridge.ranking.registry import make_ranker
from tracebridge.ranking.weights import Weights
from tracebridge.records import Answer
from tracebridge.testlinks.testmap import TestMap, tests_for_change
from tracebridge.text.analyzer import Analyzer
from tracebridge.text.prefetch import prefetch
from tracebridge.text.shares import language_shares

CANDIDATES = 3
# The language mix is measured on this many issues and this many changes, spread evenly over time.
LANGUAGE_SAMPLE = 1000


def audit(
    history: History,
    analyzer: Analyzer,
    *,
    reviews: Iterable[Review] = (),
    weights: Weights | None = None,
    test_map: TestMap | None = None,
    progress: Progress = no_progress,
) -> Report:
    reviews = list(reviews)
    tracker = history.tracker
    progress("Reading references", 0, None)
    corpus = _taught(to_corpus(history, [work for work in history.work if not work.apart]), reviews)
    named = named_by(history)
    examined = sorted((work for work in history.work if work.examined), key=lambda work: work.landed_at)
    asked = {work.change.id for work in examined if _needs_candidates(work, tracker)}
    prefetch(analyzer, corpus.issues, (c for c in corpus.changes if c.id in asked or c.issues))
    candidates = dict(_ranked(corpus, asked, analyzer, weights, progress))
    progress("Testing the ranker on known links", 0, None)
    figures = backtest(corpus.issues, corpus.changes, analyzer, weights=weights, hindsight=True)
    progress("Detecting languages", 0, None)
    tests = _tests_by_path(test_map) if test_map else {}
    report = Report(
        repository=history.repository,
        url=history.url,
        scope=_scope(history, analyzer.missing),
        backtest=Backtest(
            links=figures.questions,
            first=figures.first,
            found=figures.found,
            precision=figures.precision,
            false_alarm=figures.false_alarm,
        ),
        languages={
            "issues": _languages([f"{issue.title}\n\n{issue.body}" for issue in corpus.issues]),
            "changes": _languages([f"{work.change.title}\n\n{work.change.body}" for work in examined]),
        },
        issues=tuple(_issue_rows(history)),
        units=tuple(
            _unit(work, tracker, candidates.get(work.change.id, ()), named.get(work.change.id, ()), tests)
            for work in reversed(examined)
        ),
    )
    return conclude(report, reviews)


def _taught(corpus: Corpus, reviews: Sequence[Review]) -> Corpus:
    verdicts: dict[str, dict[int, str]] = defaultdict(dict)
    for review in sorted(reviews, key=lambda review: review.at):
        verdicts[review.change][review.issue] = review.verdict
    changes = [
        replace(
            change,
            issues=tuple(
                sorted({*change.issues, *(n for n, said in decided.items() if said == "confirmed")})
            ),
            rejected=tuple(n for n, said in decided.items() if said == "rejected"),
        )
        if (decided := verdicts.get(change.id))
        else change
        for change in corpus.changes
    ]
    return Corpus(corpus.issues, changes)


def _needs_candidates(work: Work, tracker: Tracker) -> bool:
    # "Fixes #99" names the issue even where the export lacks it, so any other would be a wrong guess.
    named_its_issue = not tracker.complete and bool(work.unknown(tracker).closes)
    return not (work.apart or work.links(tracker) or named_its_issue)


def _ranked(
    corpus: Corpus, asked: set[str], analyzer: Analyzer, weights: Weights | None, progress: Progress
) -> Iterator[tuple[str, tuple[Candidate, ...]]]:
    ranker = make_ranker(DEFAULT, analyzer, weights=weights, hindsight=True)
    changes = play(ranker, corpus.issues, corpus.changes, hindsight=True)
    for done, change in enumerate((change for change in changes if change.id in asked), 1):
        # Reviewed pairs are ranked too, so that undoing a decision brings its proposal back.
        yield change.id, _candidates(ranker.rank(change, change.created_at, top=CANDIDATES))
        progress("Ranking unlinked changes", done, len(asked))


def _candidates(answer: Answer) -> tuple[Candidate, ...]:
    return tuple(
        Candidate(
            issue=candidate.issue,
            score=round(candidate.score, 4),
            suggested=candidate.issue in answer.suggested,
            reasons=tuple(map(describe, candidate.reasons)),
        )
        for candidate in answer.candidates
    )


def _unit(
    work: Work,
    tracker: Tracker,
    candidates: tuple[Candidate, ...],
    naming: tuple[int, ...],
    tests: Mapping[str, list[str]],
) -> Unit:
    change, links = work.change, work.links(tracker)
    paths = tuple(file.path for file in change.files)
    return Unit(
        id=change.id,
        kind=change.kind,
        pull=work.pull,
        title=change.title,
        author=change.author,
        date=work.landed_at,
        status=work.apart or "unlinked",
        issues=links.issues,
        closes=tuple(sorted(links.closes)),
        # Bots quote other projects' release notes, and a revert quotes a title.
        unknown=() if work.apart in ("bot", "revert") else work.unknown(tracker).issues,
        candidates=candidates,
        named_by=tuple(number for number in naming if number not in links.issues),
        reverted=work.reverted,
        paths=paths,
        tests=tuple(dict.fromkeys(test for path in paths for test in tests.get(path, ()))),
        commits=tuple(
            Commit(
                id=part.sha,
                kind="merge" if part.is_merge else "commit",
                title=part.title,
                author=part.author,
                date=part.committed_at,
            )
            for part in reversed(work.parts)
        ),
    )


def _tests_by_path(test_map: TestMap) -> dict[str, list[str]]:
    # Asked once for all files, as each question costs time in the number of tests.
    found = defaultdict(list)
    for test in tests_for_change(test_map, dict.fromkeys(test_map.files, "")).tests:
        for code in test.covers:
            found[code.path].append(test.path)
    return found


def _issue_rows(history: History) -> Iterator[IssueRow]:
    tracker = history.tracker
    elsewhere = {
        number for work in history.work if not work.examined for number in work.links(tracker).issues
    }
    for number, issue in sorted(tracker.issues.items()):
        yield IssueRow(
            number=number,
            title=issue.title,
            state="closed" if tracker.is_closed(number) else "open",
            state_reason=issue.state_reason,
            closed_at=issue.closed_at,
            linked_elsewhere=number in elsewhere,
        )


def _scope(history: History, gaps: Iterable[str]) -> Scope:
    return Scope(
        revisions=history.revisions,
        tip=history.tip,
        since=history.since,
        until=history.until,
        shallow=history.shallow,
        complete_tracker=history.tracker.complete,
        pulls_known=sum(bool(pull.title) for pull in history.tracker.pulls.values()),
        not_examined=sum(not work.examined for work in history.work),
        gaps=(*history.gaps, *gaps),
    )


def _languages(texts: Sequence[str]) -> dict[str, float]:
    sample = texts[:: -(-len(texts) // LANGUAGE_SAMPLE) or 1]
    return {code: round(share, 4) for code, share in language_shares(sample).fractions().items()}
