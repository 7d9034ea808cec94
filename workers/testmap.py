"""Build a repository's test map from its default branch. Only the map outlives the task."""

import logging

from tracebridge.history.git import resolve
from tracebridge.history.remote import Remote
from tracebridge.scratch import scratch_folder
from tracebridge.store import artifacts
from tracebridge.testlinks.mapping import build_map
from tracebridge.testlinks.sources import MAX_FILE_BYTES, TooMuchSource, read_revision
from tracebridge.testlinks.testmap import ARTIFACT, TestMap
from workers.job import Job

log = logging.getLogger(__name__)

# Lower than on the command line, because a worker has other repositories to serve.
MAX_APP_SOURCE_BYTES = 60_000_000


def run(job: Job) -> None:
    test_map = _build(job)
    with job.database.write() as connection:
        job.confirm_lease(connection)
        if test_map and test_map.tests:
            artifacts.put(connection, job.repository.id, ARTIFACT, test_map.to_json(), job.now())
        else:
            # No map is better than one of code that has moved on.
            artifacts.remove(connection, job.repository.id, ARTIFACT)


def _build(job: Job) -> TestMap | None:
    repository = job.repository
    remote = Remote(f"{job.services.settings.web_url}/{repository.full_name}.git", job.api.client.token())
    branch = f"refs/heads/{repository.default_branch}"
    with scratch_folder(job.services.settings) as folder:
        if branch not in remote.refs(folder, branch):
            return None
        remote.fetch(
            folder, [f"+{branch}:refs/heads/mapped"], "--depth=1", f"--filter=blob:limit={MAX_FILE_BYTES + 1}"
        )
        # Git has noted the remote, and would go back for each large file just to tell its size.
        (folder / "config").unlink()
        sha = resolve(folder, "refs/heads/mapped")
        try:
            sources = read_revision(folder, sha, MAX_APP_SOURCE_BYTES)
        except TooMuchSource as error:
            log.warning("%s gets no test map: %s", repository.full_name, error)
            return None
    return build_map(sources.files, sha)
