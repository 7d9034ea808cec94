from dataclasses import replace
from datetime import timedelta

import pytest

from tests.ranking.project import CHORE, FIX, ISSUES, day, filled, history, scores
from tracebridge.ranking.reasons import KINDS, LANGUAGES, describe
from tracebridge.records import ChangedFile, Comment, Reason

TWINS = [replace(ISSUES[1], number=number) for number in (1, 2)]


def reasons(answer):
    return {reason.kind: reason for reason in answer.candidates[0].reasons}


def test_most_changes_have_no_issue():
    answer = filled().rank(CHORE, day(30), top=0)
    assert answer.suggested == ()
    assert sum(scores(answer).values()) < 0.1


def test_a_lone_fresh_issue_by_the_author_is_no_match_by_default():
    issue = replace(ISSUES[0], author=CHORE.author, created_at=day(29.9))
    assert filled([issue]).rank(CHORE, day(30)).candidates[0].score < 0.2


def test_a_match_holds_among_many_issues_and_noise_stays_silent():
    crowd = [replace(i, number=i.number + 10, created_at=day(1), closed_at=None) for i in history(2000)[0]]
    ranker = filled([*ISSUES, *crowd])
    assert ranker.rank(FIX, day(30)).suggested == (2,)
    assert ranker.rank(CHORE, day(30)).candidates[0].score < 0.05


def test_duplicates_share_the_probability():
    answer = filled(TWINS).rank(FIX, day(30))
    assert answer.suggested == ()
    assert sum(scores(answer).values()) <= 1


@pytest.mark.parametrize(
    "missing", [{"author": ""}, {"created_at": None}, {"author": "", "created_at": None}]
)
def test_missing_facts_leave_the_decision_sound(missing):
    ranker = filled([replace(issue, **missing) for issue in ISSUES])
    fix, chore = replace(FIX, **missing), replace(CHORE, **missing)
    assert ranker.rank(fix, fix.created_at).suggested == (2,)
    assert ranker.rank(chore, chore.created_at).candidates[0].score < 0.1


def test_a_shared_template_is_no_likeness():
    template = (
        "### Checklist\nI searched existing reports, read the contributing guide and signed the agreement."
    )
    issues, changes = history(60)
    issues = [replace(issue, body=f"{issue.body}\n{template}") for issue in issues]
    issues[-1] = replace(issues[-1], title="Question", body=template)
    ranker = filled(issues, [replace(change, body=template) for change in changes])
    assert ranker.rank(replace(CHORE, body=template, created_at=day(61)), day(61)).candidates[0].score < 0.1


@pytest.mark.parametrize(
    "edit",
    [
        {"author": "fay"},
        {"assignees": ("fay",)},
        {"created_at": day(29)},
        {"comments": (Comment("Mine.", "fay", day(3)),)},
        {"comments": (Comment("It takes the header from the first row.", "gus", day(3)),)},
    ],
)
def test_context_breaks_a_tie(edit):
    assert filled(TWINS).rank(FIX, day(30)).candidates[0].issue == 2
    assert filled([replace(TWINS[0], **edit), TWINS[1]]).rank(FIX, day(30)).candidates[0].issue == 1


def test_an_earlier_link_on_the_same_files_breaks_a_tie():
    earlier = replace(FIX, id="pull-8", title="First step", created_at=day(29), issues=(1,))
    assert filled(TWINS, [earlier]).rank(FIX, day(30)).suggested == (1,)


@pytest.mark.parametrize(
    ("branch", "named"),
    [
        ("1-csv", True),
        ("fix/1", True),
        ("fay/issue-1", True),
        ("patch-1", False),
        ("1-04-11", False),
        ("v1", False),
    ],
)
def test_a_branch_may_name_the_issue(branch, named):
    assert (filled(TWINS).rank(replace(FIX, branch=branch), day(30)).candidates[0].issue == 1) is named


def test_commit_messages_speak_for_a_silent_pull_request():
    change = replace(CHORE, title="Updates", commit_messages=("Sharpen blurry thumbnails on retina screens",))
    assert filled().rank(change, day(30)).candidates[0].issue == 5


def test_a_merge_commit_is_read_by_the_title_of_its_pull_request():
    merge = replace(
        FIX, kind="merge", title="Merge pull request #9 from fay/x", body=f"{FIX.title}\n{FIX.body}"
    )
    assert filled().rank(merge, day(30), explain=False) == filled().rank(FIX, day(30), explain=False)


def test_an_issue_opened_after_the_pull_request_is_found_without_a_negative_age():
    answer = filled([*ISSUES[2:], replace(ISSUES[1], created_at=day(33), author="fay")]).rank(FIX, day(34))
    assert answer.suggested == (2,)
    assert all(reason.seconds is None for reason in answer.candidates[0].reasons)


def test_only_hindsight_sees_the_closing():
    issues = [replace(TWINS[0], closed_at=day(30.2)), TWINS[1]]
    assert filled(issues).rank(FIX, day(30)).candidates[0].issue == 2
    assert filled(issues, hindsight=True).rank(FIX, day(30)).suggested == (1,)


def test_a_reason_names_the_file_in_the_stack_trace():
    change = replace(FIX, title="Guard against nothing", body="")
    assert reasons(filled().rank(change, day(30)))["file"].terms == ("app/export/csv_writer.py",)


def test_a_reason_pairs_translated_words():
    change = replace(CHORE, title="Raise the database connection timeout for login")
    answer = filled().rank(change, day(30))
    assert answer.candidates[0].issue == 3
    terms = reasons(answer)["translation"].terms
    assert ("database", "数据库") in zip(terms[::2], terms[1::2], strict=True)


def test_the_titles_translated_pairs_come_first_and_a_lone_plain_word_is_left_out():
    issue = replace(ISSUES[2], title="上传图片失败", body="服务器内存不足，数据库连接超时。keep")
    change = replace(CHORE, title="Fix image upload", body="Keep the server database connection in memory.")
    found = reasons(filled([issue]).rank(change, day(30)))
    assert set(found["translation"].terms[:4]) == {"image", "图片", "upload", "上传"}
    assert "words" not in found


def test_a_foreign_comment_in_the_diff_is_translated():
    change = replace(CHORE, title="wip", files=(ChangedFile("a.py", "# 文档：重试"),))
    answer = filled().rank(change, day(30))
    assert answer.candidates[0].issue == 4
    assert "重试" in reasons(answer)["translation"].terms


def test_a_reason_tells_who_opened_the_issue_and_when():
    issue = replace(ISSUES[1], author="fay", created_at=day(30) - timedelta(hours=2))
    reason = reasons(filled([issue]).rank(FIX, day(30)))["own-recent"]
    assert describe(reason) == "opened by the same author 2 hours earlier"


@pytest.mark.parametrize("kind", KINDS)
def test_each_reason_is_worded_in_each_language_with_users_text_quoted(kind):
    reason = Reason(kind, ("{a}", "@b"), seconds=60)
    phrases = [describe(reason, language, quote=lambda text: f"«{text}»") for language in LANGUAGES]
    assert len(set(phrases)) == len(LANGUAGES)
    assert len({phrase.count("«@b»") for phrase in phrases}) == 1
    assert not any("@b" in phrase.replace("«@b»", "") for phrase in phrases)
    assert describe(reason, "xx") == describe(reason, "en")
