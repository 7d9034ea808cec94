"""Build a repository's test map from its default branch. Only the map outlives the task."""

import logging
from pathlib import Path

from tracebridge.history.git import resolve
from tracebridge.history.remote import Remote
from tracebridge.scratch import scratch_folder
from tracebridge.store import artifacts
from tracebridge.testlinks.cache import code_version
from tracebridge.testlinks.mapping import build_map
from tracebridge.testlinks.sources import MAX_FILE_BYTES, TooMuchSource, read_revision
from tracebridge.testlinks.testmap import ARTIFACT, TestMap
from workers.job import Job

log = logging.getLogger(__name__)

# Lower than on the command line, because a worker has other repositories to serve.
MAX_APP_SOURCE_BYTES = 60_000_000
# The commit and the version of our code that the map, or its absence, comes from.
_BASIS = "testmap-basis"


def run(job: Job) -> None:
    repository = job.repository
    remote = Remote(f"{job.services.settings.web_url}/{repository.full_name}.git", job.api.client.token())
    branch = f"refs/heads/{repository.default_branch}"
    with scratch_folder(job.services.settings) as folder:
        sha = remote.refs(folder, branch).get(branch)
        with job.database.read() as connection:
            # Every periodic sync asks for the map, and most find the branch where it was.
            if artifacts.get(connection, repository.id, _BASIS) == [sha, code_version()]:
                return
        test_map = _build(job, remote, folder, branch) if sha else None
    with job.database.write() as connection:
        job.confirm_lease(connection)
        # The branch may have moved before the fetch.
        basis = [test_map.revision if test_map else sha, code_version()]
        artifacts.put(connection, repository.id, _BASIS, basis, job.now())
        if test_map and test_map.tests:
            artifacts.put(connection, repository.id, ARTIFACT, test_map.to_json(), job.now())
        else:
            # No map is better than one of code that has moved on.
            artifacts.remove(connection, repository.id, ARTIFACT)


def _build(job: Job, remote: Remote, folder: Path, branch: str) -> TestMap | None:
    remote.fetch(
        folder, [f"+{branch}:refs/heads/mapped"], "--depth=1", f"--filter=blob:limit={MAX_FILE_BYTES + 1}"
    )
    # Git has noted the remote, and would go back for each large file just to tell its size.
    (folder / "config").unlink()
    sha = resolve(folder, "refs/heads/mapped")
    try:
        sources = read_revision(folder, sha, MAX_APP_SOURCE_BYTES)
    except TooMuchSource as error:
        log.warning("%s gets no test map: %s", job.repository.full_name, error)
        return None
    return build_map(sources.files, sha)
