"""A small made-up project."""

import random
from datetime import UTC, datetime, timedelta

from tracebridge.ranking.registry import make_ranker
from tracebridge.records import Change, ChangedFile, Comment, Issue
from tracebridge.text.analyzer import Analyzer

START = datetime(2024, 1, 1, tzinfo=UTC)


def day(number):
    return START + timedelta(days=number)


ISSUES = [
    Issue(1, "Dark mode for the settings page", "The settings page is too bright at night.", "ana", day(1)),
    Issue(
        2,
        "Crash when a CSV export has no rows",
        'Traceback (most recent call last):\n  File "app/export/csv_writer.py", line 12, in write_header\n'
        "IndexError: list index out of range",
        "bo",
        day(2),
    ),
    Issue(3, "登录超时", "数据库连接超时导致登录失败", "chen", day(3)),
    Issue(
        4, "Document the webhook retries", "Nobody knows how often a webhook is sent again.", "dee", day(4)
    ),
    Issue(5, "Thumbnails are blurry", "On retina screens they look smeared.", "eli", day(5)),
]
FIX = Change(
    "pull-9",
    "pull",
    "Fix crash in CSV export without rows",
    "The header was taken from the first row.",
    "fay",
    day(30),
    (ChangedFile("app/export/csv_writer.py", "def write_header(rows):\n    if not rows:\n        return"),),
)
CHORE = Change(
    "pull-10", "pull", "Bump the linter", "", "fay", day(30), (ChangedFile("tox.ini", "flake8==7.0"),)
)


def filled(issues=ISSUES, changes=(), method="default", **options):
    ranker = make_ranker(method, Analyzer(), **options)
    for issue in issues:
        ranker.put_issue(issue)
    for change in changes:
        ranker.put_change(change)
    return ranker


def scores(answer):
    return {candidate.issue: candidate.score for candidate in answer.candidates}


def history(size, seed=0, *, told_by="title"):
    """Each day an issue is opened, and a pull request fixes one of the last ten; every fourth is unlinked.

    A pull request gives its issue away by its title, or only by its author.
    """
    chance = random.Random(seed)
    words = [
        "".join(chance.choices("bdfgklmnprtvz", k=3)) + chance.choice(["ar", "ox", "um"]) for _ in range(400)
    ]

    def text(count):
        return " ".join(chance.choices(words, k=count))

    issues, changes = [], []
    for number in range(1, size + 1):
        comments = tuple(Comment(text(8), f"user{chance.randrange(30)}", day(number + 2 * k)) for k in (1, 2))
        issues.append(
            Issue(
                number,
                text(5),
                text(20),
                f"user{number % 30}",
                day(number),
                day(number + 12),
                comments=comments,
            )
        )
        target = chance.choice(issues[-10:])
        title, author = " ".join(target.title.split()[:3]), f"user{chance.randrange(30)}"
        if told_by == "author":
            title, author = text(3), target.author
        files = (ChangedFile(f"src/{text(1)}.py", text(15)),)
        links = (target.number,) if number % 4 else ()
        changes.append(
            Change(f"pull-{number}", "pull", title, text(6), author, day(number + 0.5), files, links)
        )
    return issues, changes
