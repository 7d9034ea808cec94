import pytest

from tests.app.shop import FIX_FILES, ISSUE, comment_of, configure, open_fix, open_shop
from tracebridge.config import PATH
from tracebridge.store import suggestions


def test_check_only_and_silent(app, shop):
    configure(app, shop, "mode: check")
    checked = open_fix(shop)
    app.settle()
    assert (checked.check.title, comment_of(checked)) == ("Likely issue: #1", None)
    assert f"Settings: `{PATH}`" in checked.check.summary
    configure(app, shop, "mode: silent")
    silent = open_fix(shop, files={**FIX_FILES, "b": "b"})
    app.settle()
    assert (silent.check, comment_of(silent)) == (None, None)
    assert app.read(suggestions.of_change, shop.id, f"pull-{silent.number}")[0].issue == 1


def test_confidence_method_and_language(app, shop):
    configure(app, shop, "confidence: 1\nmethod: vsm\nlanguage: German")
    pull = open_fix(shop)
    app.settle()
    assert pull.check.title.startswith("Kein klarer Treffer")
    assert "Ähnlichkeit" in pull.check.summary
    assert comment_of(pull) is None


def test_a_method_that_cannot_run_gives_way_to_the_default(app, shop):
    configure(app, shop, "method: clg")
    pull = open_fix(shop)
    app.settle()
    assert pull.check.title == "Likely issue: #1"
    assert "`clg` cannot run" in pull.check.summary


def test_the_glossary_reaches_the_ranker(app, shop):
    issue = shop.open_issue("청룡 백호", "")
    configure(app, shop, "method: vsm-tr\nglossary:\n  청룡: zebrafish\n  백호: quokka")
    pull = shop.open_pull("Zebrafish quokka", "", files={"z": ""})
    app.settle()
    assert f"#{issue.number}" in pull.check.title


@pytest.mark.parametrize(
    ("config", "options"),
    [
        ("", {"by": "dependabot[bot]"}),
        ("", {"labels": ["No-Issue"]}),
        ("skip: {authors: BOB}", {}),
        ("skip: {branches: [release/*]}", {"branch": "release/1.0"}),
        ("skip: {paths: [shop/]}", {}),
        ("skip: {drafts: true}", {"draft": True}),
    ],
)
def test_skipped_pull_requests_still_conclude(app, shop, config, options):
    configure(app, shop, f"require_link: true\n{config}")
    pull = open_fix(shop, **options)
    app.settle()
    assert (pull.check.conclusion, comment_of(pull)) == ("skipped", None)


def test_a_label_withdraws_the_comment_and_other_labels_cost_nothing(app, github, shop):
    pull = open_fix(shop)
    app.settle()
    github.requests.clear()
    pull.label("bug")
    app.settle()
    assert not github.requests
    pull.label("no-issue")
    app.settle()
    assert (pull.check.conclusion, comment_of(pull)) == ("skipped", None)


def test_a_bad_file_is_reported_and_the_last_good_one_stays(app, shop):
    configure(app, shop, "mode: check")
    configure(app, shop, "mode: comment\n\ntranslator_url: http://127.0.0.1:9/secret")
    pull = open_fix(shop)
    app.settle()
    assert "line 3" in pull.check.summary
    assert "secret" not in pull.check.summary
    assert comment_of(pull) is None


def test_a_file_on_the_pull_requests_branch_has_no_say(app, shop):
    pull = open_fix(shop, files={**FIX_FILES, PATH: "mode: silent"})
    app.settle()
    assert "takes effect once it is on the default branch" in pull.check.summary


def test_the_organisations_file_is_the_fallback(app, github):
    shared = github.create_repository("acme/.github", files={PATH: "language: ja"})
    repo = open_shop(github)
    app.install(shared, repo)
    assert app.repository(repo).config == {"language": "ja"}
    configure(app, shared, "language: ko")
    assert app.repository(repo).config == {"language": "ko"}
    configure(app, repo, "mode: check")
    assert app.repository(repo).config == {"mode": "check"}
    configure(app, repo, None)
    assert app.repository(repo).config_source == "acme/.github"


@pytest.mark.parametrize(
    ("config", "body", "conclusion"),
    [
        ("require_link: true", "", "failure"),
        ("require_link: true", "Fixes #1", "success"),
        ("", "", "neutral"),
    ],
)
def test_a_required_link_also_answers_the_merge_queue(app, shop, config, body, conclusion):
    configure(app, shop, config)
    pull = open_fix(shop, body)
    group = pull.enqueue()
    app.settle()
    assert [pull.check.conclusion, *(check.conclusion for check in shop.checks_on(group))] == [conclusion] * 2


def code_and_tracker(app, github, code_private, tracker_private, shared):
    tracker = open_shop(github, "acme/tracker", private=tracker_private)
    code = github.create_repository(
        "acme/code", private=code_private, files={PATH: "issue_repositories: Acme/Tracker"}
    )
    app.install(tracker, code)
    if shared:
        configure(app, tracker, "share_issues_with: [acme/code]")
    pull = open_fix(code)
    app.settle()
    return code, pull


def test_issues_in_another_repository(app, github):
    _, pull = code_and_tracker(app, github, False, False, False)
    assert f"`acme/tracker#1` {ISSUE[0]}" in comment_of(pull)
    pull.check.click(pull.check.actions[1]["identifier"], by="bob")
    app.settle()
    assert pull.body.endswith("\n\nCloses acme/tracker#1")
    assert pull.check.title == "Linked to acme/tracker#1"


@pytest.mark.parametrize(("code_private", "shared"), [(False, False), (False, True), (True, False)])
def test_private_issues_are_not_shown_to_more_readers(app, github, code_private, shared):
    _, pull = code_and_tracker(app, github, code_private, True, shared)
    assert pull.check.title == "No likely issue"
    assert "were not searched" in pull.check.summary


def test_shared_private_issues_are_named_by_number_alone_and_only_while_private(app, github):
    code, pull = code_and_tracker(app, github, True, True, True)
    assert "acme/tracker#1" in comment_of(pull)
    assert "oupon" not in comment_of(pull) + pull.check.summary
    code.make_public()
    app.settle()
    assert (pull.check.title, comment_of(pull)) == ("No likely issue", None)
