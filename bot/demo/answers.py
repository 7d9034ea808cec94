"""Reading the App's answer to a change."""

from bot.demo.sandbox import Commit, Pull, Repository
from bot.demo.stage import Stage
from tracebridge.github.items import pull_id
from tracebridge.records import Answer, Candidate
from tracebridge.store import suggestions


def answer_to(stage: Stage, repo: Repository, change: Pull | Commit) -> Answer:
    """Once the App has settled. Its own record has the scores, and GitHub must show the same."""
    commit, key = (change.head, pull_id(change.number)) if isinstance(change, Pull) else (change, change.sha)
    with stage.database.read() as connection:
        rows = [row for row in suggestions.of_change(connection, repo.id, key) if row.current]
    suggested = tuple(row.issue for row in rows if row.confident)
    if [run.status for run in repo.checks_on(commit)] != ["completed"]:
        raise stage.failure(f"{key} did not get one finished check run")
    if isinstance(change, Pull) and len(change.bot_comments) != len(suggested):
        raise stage.failure(f"{key} has {len(change.bot_comments)} comments for {len(suggested)} suggestions")
    return Answer(tuple(Candidate(row.issue, row.score) for row in rows), suggested)
