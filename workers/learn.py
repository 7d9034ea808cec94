"""Adapting the default ranker to a repository's own links and decisions, where a backtest shows a gain."""

from dataclasses import replace

from tracebridge.evaluation.adaptation import adapt
from tracebridge.evaluation.backtest import MAX_EXAMPLES
from tracebridge.ranking.methods import DEFAULT
from tracebridge.store import artifacts, changes, issues
from workers.indexes import WEIGHTS
from workers.job import Job
from workers.sync_stages import read_files

LEARNED = "learned"
# Diffs are not stored, so each round costs a request for each example: it waits for enough news.
MIN_NEW_EXAMPLES = 30


def run(job: Job) -> None:
    if not job.config.learn or job.config.method != DEFAULT:
        return
    job.wait_for_sync()
    repository_id = job.repository.id
    with job.database.read() as connection:
        count = changes.count_examples(connection, repository_id)
        last = artifacts.get(connection, repository_id, LEARNED) or {"examples": 0}
        if count < last["examples"] + MIN_NEW_EXAMPLES:
            return
        history = sorted(
            changes.history(connection, repository_id), key=lambda one: one.created_at or job.now()
        )
        tracker = issues.load(connection, repository_id)
    for place in [place for place, one in enumerate(history) if one.issues or one.rejected][-MAX_EXAMPLES:]:
        job.spare_quota()
        history[place] = replace(history[place], files=read_files(job, history[place].id))
    adaptation = adapt(tracker, history, job.services.indexes.analyzer(job.repository))
    with job.database.write() as connection:
        artifacts.put(
            connection, repository_id, LEARNED, {**adaptation.to_json(), "examples": count}, job.now()
        )
        if adaptation.weights:
            artifacts.put(connection, repository_id, WEIGHTS, adaptation.weights.to_json(), job.now())
        else:
            artifacts.remove(connection, repository_id, WEIGHTS)
