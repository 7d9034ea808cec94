"""The sandbox sets the traps that GitHub sets."""

import time
from datetime import UTC, datetime

import pytest
import requests
from github import Auth, GithubIntegration

from tests.sandbox.clients import Client, as_app, as_installation

BASE = "/repos/acme/widgets"


@pytest.fixture
def api(repo):
    return as_installation(repo)


def numbers(items):
    return [item["number"] for item in items]


@pytest.mark.parametrize("server", ["github", "enterprise"])
def test_pygithub_works_unchanged(request, server):
    github = request.getfixturevalue(server)
    repo = github.create_repository("acme/secret", private=True)
    installation = github.install(repo)
    github.limits.page_size = 2
    issues = [repo.open_issue(f"Issue {number}") for number in range(5)]
    pull = repo.open_pull("Fix", "Fixes #1, #2")
    pull.link(issues[3])
    auth = Auth.AppAuth(github.app.id, github.app.private_key)
    app = GithubIntegration(
        auth=auth, base_url=github.api_url, seconds_between_requests=0, seconds_between_writes=0
    )
    client = app.get_github_for_installation(installation.id)

    assert [issue.number for issue in client.get_repo(repo.id).get_issues()] == [6, 5, 4, 3, 2, 1]
    variables = {"owner": "acme", "name": "secret", "number": 6}
    _, answer = client.requester.graphql_query("{pullRequest(number:){closingIssuesReferences}}", variables)
    assert numbers(answer["data"]["repository"]["pullRequest"]["closingIssuesReferences"]["nodes"]) == [1, 4]


def test_graphql_pages_pull_requests_and_ignores_keywords_off_the_default_branch(github, repo, api):
    repo.open_issue("Crash")
    repo.push("Branch", {"a": "a"}, branch="dev")
    repo.open_pull("One", "Fixes #1")
    repo.open_pull("Two", "Fixes #1", base="dev")
    github.limits.page_size = 1

    def ask(after):
        variables = {"owner": "acme", "name": "widgets", "after": after}
        query = {"query": "{pullRequests(first:100){closingIssuesReferences}}", "variables": variables}
        page = api.send("POST", "/graphql", query).json()["data"]["repository"]["pullRequests"]
        return page["pageInfo"], numbers(page["nodes"][0]["closingIssuesReferences"]["nodes"])

    first, closes = ask(None)
    assert (first["hasNextPage"], closes) == (True, [])
    second, closes = ask(first["endCursor"])
    assert (second["hasNextPage"], closes) == (False, [1])


def test_credentials_are_checked(github, repo, api):
    assert as_app(github, seconds=700).status("GET", "/app") == 401
    assert as_app(github, seconds=-1).status("GET", "/app") == 401
    assert as_app(github).status("GET", BASE) == 401
    assert api.status("GET", "/app") == 401
    repo.installation.suspend()
    assert api.status("GET", BASE) == 403
    assert as_app(github).status("POST", f"/app/installations/{repo.installation.id}/access_tokens") == 403
    repo.installation.unsuspend()
    assert api.status("GET", BASE) == 200
    github.expire_tokens()
    assert api.status("GET", BASE) == 401


def test_permissions_are_checked(github, repo, api):
    issue, pull = repo.open_issue("Crash"), repo.open_pull("Fix")
    github.create_repository("acme/secret", private=True)
    refused = api.send("POST", f"{BASE}/issues/{issue.number}/comments", {"body": "Hi"})
    assert (refused.status_code, refused.headers["X-Accepted-GitHub-Permissions"]) == (403, "issues=write")
    assert api.status("GET", "/repos/acme/secret") == 404
    assert Client(github, github.token("alice")).status("GET", "/repos/acme/secret") == 200

    comment = ("POST", f"{BASE}/issues/{pull.number}/comments", {"body": "Hi"})
    assert Client(github, github.actions_token(repo, read_only=True)).status(*comment) == 403
    assert Client(github, github.actions_token(repo)).status(*comment) == 201
    run = {"name": "n", "head_sha": pull.head.sha}
    assert Client(github, github.token("alice")).status("POST", f"{BASE}/check-runs", run) == 403
    repo.archive()
    assert api.status(*comment) == 403


@pytest.mark.parametrize(("role", "reads_as"), [("maintain", "write"), ("triage", "read"), ("none", "read")])
def test_roles_read_as_older_permissions(repo, api, role, reads_as):
    repo.grant("dan", role)
    assert api.get(f"{BASE}/collaborators/dan/permission")["permission"] == reads_as


def test_the_issue_list_needs_its_cursor_and_hides_closed_issues(github, repo, api):
    for number in range(7):
        repo.open_issue(f"Issue {number}")
    repo.issues[7].close()
    github.limits.deep_paging = 4
    assert [numbers(page) for page in api.pages(f"{BASE}/issues", per_page=2)] == [[6, 5], [4, 3], [2, 1]]
    assert api.status("GET", f"{BASE}/issues", per_page=2, page=3) == 422


def test_the_clock_drives_since_and_the_one_date_header(github, repo, api):
    github.clock.set(datetime(2021, 3, 4, tzinfo=UTC))
    old, _ = repo.open_issue("Old"), repo.open_issue("Untouched")
    github.clock.advance(days=1)
    old.comment("Still there")
    response = api.send("GET", f"{BASE}/issues", since="2021-03-05T00:00:00Z")
    assert numbers(response.json()) == [1]
    assert response.headers["Date"] == "Fri, 05 Mar 2021 00:00:00 GMT"
    github.limits.since_is_inclusive = False
    assert api.get(f"{BASE}/issues", since="2021-03-05T00:00:00Z") == []


def test_what_moved_redirects_and_what_was_deleted_is_gone(github, repo, api):
    repo.open_issue("Deleted").delete()
    repo.open_issue("Moved").transfer(github.create_repository("acme/gadgets"))
    repo.open_issue("Hidden").transfer(github.create_repository("acme/secret", private=True))
    assert [api.status("GET", f"{BASE}/issues/{number}") for number in (1, 2, 3)] == [410, 301, 404]
    repo.rename("sprockets")
    assert api.send("GET", f"{BASE}/issues").headers["Location"].endswith(f"/repositories/{repo.id}/issues")
    assert api.status("POST", f"{BASE}/issues/1/comments", {"body": "Lost"}) == 307
    usurper = github.create_repository("acme/widgets")
    assert api.get(BASE)["id"] == usurper.id


def test_lists_of_commits_and_files_are_cut_short(github, repo, api):
    github.limits.pull_commits, github.limits.pull_files, github.limits.commit_files = 2, 4, 3
    pull = repo.open_pull("Big", files={"0.png": b"\0"} | {f"{name}.py": "x\n" for name in "abcde"})
    first = pull.head
    pull.push("Second", {"README.md": None, "1.md": "# widgets\n"})
    pull.push("Third", {"a.py": "y\n"})

    totals, files = api.get(f"{BASE}/pulls/1"), api.get(f"{BASE}/pulls/1/files")
    assert (totals["commits"], totals["changed_files"]) == (3, 7)
    assert len(api.get(f"{BASE}/pulls/1/commits")) == 2
    assert [file.get("patch") for file in files] == [None, None, "@@ -0,0 +1 @@\n+y", "@@ -0,0 +1 @@\n+x"]
    assert files[1]["previous_filename"] == "README.md"
    assert [len(page["files"]) for page in api.pages(f"{BASE}/commits/{first.sha}")] == [3, 1]
    pages = list(api.pages(f"{BASE}/compare/main...{pull.branch}", per_page=2))
    assert [(len(page["commits"]), len(page.get("files", []))) for page in pages] == [(2, 3), (1, 0)]


def test_an_empty_repository_has_no_commits_to_list(github):
    github.create_repository("acme/empty", files={})
    assert Client(github).status("GET", "/repos/acme/empty/commits") == 409


@pytest.mark.parametrize("method", ["merge", "squash", "rebase"])
def test_a_merge_closes_linked_issues_and_its_commits_name_the_pull_request(repo, api, method):
    issue, pull = repo.open_issue("Crash"), repo.open_pull("Fix", "closes: #1", {"a": "a"}, fork=True)
    assert api.get(f"{BASE}/commits/{pull.head.sha}/pulls") == []
    repo.push("Meanwhile", {"b": "b"})
    tip = pull.merge(method)
    assert issue.state == "closed"
    assert numbers(api.get(f"{BASE}/commits/{tip.sha}/pulls")) == [2]
    assert sorted(tip.tree.entries) == ["README.md", "a", "b"]


def test_check_runs_pile_up_and_are_limited_in_bytes(repo, api):
    pull = repo.open_pull("Fix", fork=True)
    run = {"name": "n", "head_sha": pull.head.sha, "conclusion": "neutral"}
    made = [api.send("POST", f"{BASE}/check-runs", run).json() for _ in range(2)]
    assert made[0]["pull_requests"] == []
    assert api.get(f"{BASE}/commits/{pull.head.sha}/check-runs")["total_count"] == 1
    assert api.get(f"{BASE}/commits/{pull.head.sha}/check-runs", filter="all")["total_count"] == 2
    with pytest.raises(LookupError, match="several"):
        _ = pull.check
    assert (
        api.status("POST", f"{BASE}/check-runs", run | {"output": {"title": "t", "summary": "字" * 22000}})
        == 422
    )
    assert api.status("POST", f"{BASE}/issues/1/comments", {"body": "x" * 65537}) == 422


@pytest.mark.parametrize(
    ("text", "backlinks", "pings"),
    [
        ("See #1, @carol", 1, ["carol"]),
        (r"\#1 and \@carol are not defused by a backslash", 1, ["carol"]),
        ("问题GH-1", 1, []),
        ("<td>ACME/widgets#1</td>", 1, []),
        ("[it]({web}/acme/widgets/issues/1)", 1, []),
        ("`#1` `@carol` <!-- #1 --> #&#8203;1 @&#8203;carol a@carol", 0, []),
        ("[#1](https://redirect.github.com/acme/widgets/issues/1)", 0, []),
    ],
)
def test_text_leaves_backlinks_and_pings(github, repo, api, text, backlinks, pings):
    repo.open_issue("Crash")
    repo.open_pull("Fix")
    api.send("POST", f"{BASE}/issues/2/comments", {"body": text.format(web=github.web_url)})
    assert (len(github.backlinks), github.pings) == (backlinks, pings)


@pytest.mark.parametrize(("after", "comments"), [(False, 0), (True, 1)])
@pytest.mark.parametrize("kind", [502, "timeout", "disconnect"])
def test_a_write_can_fail_before_or_after_it_takes_effect(github, repo, api, kind, after, comments):
    pull = repo.open_pull("Fix")
    github.faults.add("POST .*/comments", kind, after=after, seconds=0.05)
    with pytest.raises((requests.HTTPError, requests.ConnectionError)):
        api.send("POST", f"{BASE}/issues/1/comments", {"body": "Hi"}).raise_for_status()
    assert len(pull.comments) == comments
    assert api.status("POST", f"{BASE}/issues/1/comments", {"body": "Hi"}) == 201


def test_a_fault_can_be_a_person_acting_between_two_requests(github, repo, api):
    pull = repo.open_pull("Before")
    github.faults.add("GET .*/pulls/1", lambda: pull.edit(title="After"), skip=1)
    assert [api.get(f"{BASE}/pulls/1")["title"] for _ in range(2)] == ["Before", "After"]


def test_rate_limits(github, repo, api):
    github.faults.add("GET", "secondary", seconds=7)
    assert api.send("GET", BASE).headers["Retry-After"] == "7"
    github.limit_rate(requests=2, seconds=600)
    etag = api.send("GET", BASE).headers["ETag"]
    assert api.send("GET", BASE, headers={"If-None-Match": etag}).status_code == 304
    last, refused = api.send("GET", BASE), api.send("GET", BASE)
    assert (last.status_code, refused.status_code, refused.headers["X-RateLimit-Remaining"]) == (
        200,
        403,
        "0",
    )
    assert int(refused.headers["X-RateLimit-Reset"]) > time.time()
    assert Client(github, github.token()).status("GET", BASE) == 200
