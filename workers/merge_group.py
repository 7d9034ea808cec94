"""Answering a merge queue, which waits for every required check on a commit of its own."""

from workers.job import Job
from workers.publishing import publish_check
from workers.pull import assess

CHANGE_PREFIX = "merge-group-"


def run(job: Job) -> None:
    number = job.arguments["number"]
    job.wait_for_sync()
    _, answerer, verdict = assess(job, job.api.pull(number))
    publish_check(job, job.subject, f"{CHANGE_PREFIX}{number}", verdict, answerer.style(commands=False))
