"""Having the operator's translation service do the open issues that live events did not get to."""

from tracebridge.store import issues, tasks, translations
from workers.job import Job, Postpone

ISSUES_A_TURN = 100


def run(job: Job) -> None:
    """Newest first, and only within the share of the day's budget that is not kept for live events."""
    below, owed = job.arguments.get("below"), job.arguments.get("owed", False)
    with job.database.read() as connection:
        left = [
            n for n in issues.numbers(connection, job.repository.id, only_open=True) if not below or n < below
        ]
        numbers = sorted(left)[-ISSUES_A_TURN:]
        batch = issues.load(connection, job.repository.id, numbers)
        held = translations.count(connection, job.repository.id)
    texts = [*(issue.title for issue in batch), *(issue.body for issue in batch)]
    # After a failure the round goes on: it may be one language that the service lacks.
    fetched = job.services.indexes.analyzer(job.repository).fetch(texts, urgent=False)
    owed |= not fetched.complete
    goes_on = len(left) > len(numbers)
    with job.database.write() as connection:
        if fetched.complete or translations.count(connection, job.repository.id) > held:
            issues.refresh(connection, job.repository.id, numbers)
        tasks.set_arguments(connection, job.task, {"below": numbers[0], "owed": owed} if goes_on else {})
    if goes_on or owed:
        raise Postpone(0 if goes_on else job.services.settings.retry_seconds * 180)
