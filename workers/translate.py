"""Having the operator's translation service do the open issues that live events did not get to."""

from tracebridge.store import issues
from workers import catalog
from workers.job import Job, Postpone

ISSUES_A_TURN = 100


def run(job: Job) -> None:
    """Newest first, and only within the share of the day's budget that is not kept for live events."""
    below = job.arguments.get("below")
    with job.database.read() as connection:
        left = [
            n for n in issues.numbers(connection, job.repository.id, only_open=True) if not below or n < below
        ]
        numbers = sorted(left)[-ISSUES_A_TURN:]
        batch = issues.load(connection, job.repository.id, numbers)
    texts = [*(issue.title for issue in batch), *(issue.body for issue in batch)]
    if not job.services.indexes.analyzer(job.repository).fetch(texts, urgent=False).complete:
        raise Postpone(job.services.settings.retry_seconds * 180)
    with job.database.write() as connection:
        issues.refresh(connection, job.repository.id, numbers)
    if len(left) > len(numbers):
        job.request(catalog.translate(job.repository, below=numbers[0]))
