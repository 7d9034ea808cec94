"""The App's audit job, and the dashboard's pages and exports, each at one size and at ten times that.

    python -m benchmarks.dashboard

The job audits a corpus and ten times its history on the sandbox GitHub. The larger of the two is about as
large as the largest corpus; the pages are timed on it and on ten copies of it in one repository. Times
are the processor's, for the thread that does the work, so they leave out git and the sandbox.
"""

import gc
import statistics
import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from sqlalchemy import Connection, insert, select

from benchmarks.app import own_seconds, running_app
from benchmarks.audit import CORPORA, TIMES, files, message, repeated
from bot.dashboard import reports
from bot.demo.sandbox import Repository
from bot.web import create_app
from tests.app.harness import App
from tests.dashboard.visitors import Visitor, run_audit
from tracebridge.audit.report import Report, Unit
from tracebridge.evaluation.corpus import Corpus, read_corpus
from tracebridge.records import Change
from tracebridge.settings import load_settings
from tracebridge.store import audits, tables
from tracebridge.text.loading import download_vectors

# Each copy's issues and places start this much later.
OFFSET = 100_000
DECIDED_SHARE = 0.1


def lived(app: App, name: str, corpus: Corpus) -> Repository:
    """An installed repository with the corpus's issues, and its changes as commits."""
    repo = app.github.create_repository(name, files={})
    steps = [(change.created_at, 1, change) for change in corpus.changes]
    steps += [(issue.created_at, 0, issue) for issue in corpus.issues]
    steps += [(issue.closed_at, 2, issue) for issue in corpus.issues if issue.closed_at]
    for time, step, record in sorted(steps, key=lambda each: each[:2]):
        app.github.clock.set(time)
        if isinstance(record, Change):
            repo.push(message(record), files(record) or {"empty": record.id})
        elif step == 0:
            repo.open_issue(record.title, record.body, number=record.number)
        else:
            repo.issues[record.number].close()
    app.github.clock.set(None)
    app.install(repo)
    return repo


def copied(app: App, source: Repository, name: str, times: int) -> str:
    """A repository with the source's issues and audit that many times. Returns its address.

    Each proposal is also a suggestion on a stored change, and a share of them is decided.
    """
    repo = app.github.create_repository(name, files={})
    app.install(repo)
    with app.database.write() as connection:
        report = audits.load(connection, source.id)
        for turn in range(times):
            _copy_rows(connection, source.id, repo.id, turn, app)
        audits.save(connection, repo.id, audits.stored_form(_copy_report(report, times)), app.now())
    return f"/r/{name}"


def _copy_rows(connection: Connection, source: int, target: int, turn: int, app: App) -> None:
    def rows(table):
        chosen = connection.execute(select(table).filter_by(repository_id=source))
        return [row._asdict() | {"repository_id": target} for row in chosen]

    shift, now, template = turn * OFFSET, app.now(), rows(tables.changes)[0] | {"linked": False}
    issues = [row | {"number": row["number"] + shift} for row in rows(tables.issues)]
    proposals = [
        row
        | {
            "issue": row["issue"] + shift,
            "change_id": f"{turn}{row['change_id']}",
            "place": row["place"] + shift,
        }
        for row in rows(tables.proposals)
    ]
    pairs = [
        {"issue_repository_id": target, **{key: row[key] for key in ("repository_id", "change_id", "issue")}}
        for row in proposals
    ]
    suggested = {"score": 0.5, "current": True, "confident": True, "made_at": now}
    decided = {"accepted": True, "source": "review", "actor": "alice", "decided_at": now}
    for table, made in [
        (tables.issues, issues),
        (tables.proposals, proposals),
        (tables.changes, [template | {"id": key} for key in {pair["change_id"] for pair in pairs}]),
        (tables.suggestions, [pair | suggested for pair in pairs]),
        (tables.decisions, [pair | decided for pair in pairs[:: round(1 / DECIDED_SHARE)]]),
    ]:
        connection.execute(insert(table), made)


def _copy_report(report: Report, times: int) -> Report:
    def unit(one: Unit, turn: int) -> Unit:
        moved = {
            name: tuple(number + turn * OFFSET for number in getattr(one, name))
            for name in ("issues", "closes", "named_by")
        }
        candidates = tuple(c.model_copy(update={"issue": c.issue + turn * OFFSET}) for c in one.candidates)
        return one.model_copy(update={"id": f"{turn}{one.id}", "candidates": candidates, **moved})

    turns = range(times)
    issues = (i.model_copy(update={"number": i.number + n * OFFSET}) for n in turns for i in report.issues)
    units = (unit(one, turn) for turn in turns for one in report.units)
    return report.model_copy(update={"issues": tuple(issues), "units": tuple(units)})


def forget_reports() -> None:
    reports._decided.cache_clear()
    reports._undecided.cache_clear()


def page_times(alice: Visitor, address: str) -> dict[str, float]:
    def get(path: str) -> None:
        assert alice.get(path).status_code == 200

    def median(work: Callable[[], object], before: Callable[[], object] = bool, runs: int = 5) -> float:
        return statistics.median((before(), own_seconds(work))[1] for _ in range(runs))

    offered = alice.offered(f"{address}/review")

    def decide_and_go_on() -> None:
        get(alice.post(f"{address}/decisions", verdict="confirm", **offered).location)

    undo = partial(alice.post, f"{address}/decisions/undo", **offered)
    audit = partial(get, address)
    times = {
        "audit page, first view in a process": median(audit, forget_reports, runs=3),
        "audit page, after a decision": median(audit, reports._decided.cache_clear, runs=3),
        "decision and next pair": median(decide_and_go_on, undo),
        "repositories": median(partial(get, f"/?q={address.rpartition('/')[2]}")),
    }
    findings = partial(get, f"{address}/audit/findings/unlinked")
    times["findings, after a decision"] = median(findings, reports._decided.cache_clear, runs=3)
    for name, path in {
        "audit page": "",
        "findings": "/audit/findings/unlinked?page=9",
        "findings, filtered": "/audit/findings/unlinked?q=cloud",
        "review": "/review",
        "suggestions": "/suggestions",
        "decisions": "/decisions",
    }.items():
        times[name] = median(partial(get, address + path))
    for form in ("csv", "json", "html", "markdown"):
        times[f"export, {form}"] = own_seconds(partial(get, f"{address}/audit/export/{form}"))
    return times


def held_megabytes(alice: Visitor, address: str) -> float:
    forget_reports()
    tracemalloc.start()
    alice.get(f"{address}/audit/findings/unlinked")
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return held / 2**20


def compare(name: str, small: float, large: float, unit: str = "s") -> None:
    print(f"{name:38}{small:8.3f} {unit} {large:8.3f} {unit} {large / small:6.1f}x", flush=True)


def main() -> None:
    download_vectors(load_settings())
    corpus = read_corpus(CORPORA / "zh-paddlecloud")
    with running_app() as app:
        # Dictionaries and vectors are loaded once for a worker, not once for an audit.
        run_audit(app, lived(app, "acme/warm", replace(corpus, changes=corpus.changes[:30])))
        repos = [lived(app, f"acme/{n}", repeated(corpus, n, backlog_grows=False)) for n in (1, TIMES)]
        # The collector would otherwise walk the sandbox's objects at the product's expense.
        gc.freeze()
        print(f"{len(corpus.changes):,} changes and {len(corpus.issues):,} issues, then {TIMES} times that")
        compare("audit job", *(own_seconds(partial(run_audit, app, repo)) for repo in repos))

        addresses = [copied(app, repos[1], name, n) for name, n in (("acme/usual", 1), ("acme/large", TIMES))]
        app.github.app.callback_urls.append("http://localhost/auth/callback")
        alice = Visitor(create_app(app.settings))
        alice.sign_in("alice")
        gc.freeze()
        changes, issues = TIMES * len(corpus.changes), TIMES * len(corpus.issues)
        print(f"{changes:,} changes and {issues:,} issues, then {TIMES} times that")
        usual, large = (page_times(alice, address) for address in addresses)
        for name in usual:
            compare(name, usual[name], large[name])
        compare("memory held for the report", *(held_megabytes(alice, each) for each in addresses), "MB")


if __name__ == "__main__":
    main()
