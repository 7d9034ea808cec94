import json

import pytest

from tests.ops import story


@pytest.fixture
def parked(app, github):
    """A pull request whose job is parked for want of a permission."""
    repo = github.create_repository("acme/widgets")
    story.open_issues(repo)
    app.install(repo)
    github.faults.add("POST .*/check-runs", 403, times=None)
    pull = story.open_fix(repo)
    app.run()
    # It is tried once more, with a new token.
    app.wait(app.settings.retry_seconds)
    github.faults.clear()
    return pull


@pytest.fixture
def jobs(cli, database_url):
    return lambda *arguments: cli("jobs", *arguments, database_url=database_url)


def listed(jobs):
    return {job["job"]: job for job in json.loads(jobs("--state=parked", "--format=json").stdout)}


def test_a_parked_job_is_listed_with_its_cause_and_retried(app, parked, jobs):
    key = f"pull:{parked.repo.id}:{parked.number}"
    assert listed(jobs)[key]["repository"] == "acme/widgets"
    assert "403" in listed(jobs)[key]["cause"]
    table = jobs()
    assert key in table.stdout
    assert "jobs retry --all" in table.stderr
    assert "1 of" in jobs("--limit=1").stderr

    assert jobs("retry", key).stdout == "1 job retried.\n"
    app.wait(1)
    assert parked.check.status == "completed"
    assert key not in listed(jobs)


def test_a_mistyped_name_changes_nothing_and_drop_gives_up(parked, jobs):
    before = listed(jobs)
    result = jobs("drop", *before, "pull:0:0")
    assert result.exit_code == 1
    assert "no parked job is named pull:0:0" in result.output
    assert jobs("retry").exit_code == 2
    assert listed(jobs) == before
    assert jobs("drop", "--all").exit_code == 0
    assert listed(jobs) == {}


def test_on_the_wrong_data_folder_it_does_not_claim_that_all_is_well(cli):
    result = cli("jobs")
    assert result.exit_code == 1
    assert "same TRACEBRIDGE_ settings" in result.output
