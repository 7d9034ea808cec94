"""A made-up project with one case of everything that an audit reports."""

import json
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from tests.history.repos import Repo, at

# Number, title, body, day opened, day closed.
ISSUES = [
    (1, "Invoice totals are rounded twice", "round_total gives 10.01 for three items of 3.335.", 2, 12),
    (
        2,
        "Password reset mail is never sent",
        "send_reset_mail returns before the SMTP connection opens.",
        3,
        20,
    ),
    (
        3,
        "导出 CSV 时中文乱码",
        "用 Excel 打开 export_csv 导出的文件，中文显示为乱码。编码可能缺少 BOM。",
        25,
        41,
    ),
    (4, "Dark theme for the settings page", "The white page is hard on the eyes at night.", 26, None),
    (
        5,
        "Search ignores umlauts",
        "Searching for Muller does not find Müller: fold_accents is missing.",
        50,
        None,
    ),
    (6, "Support fax delivery", "Some customers still ask for fax.", 51, 60),
    (7, "Session cookie lacks the Secure flag", "make_session_cookie should set it.", 62, None),
    (8, "Printer margins are too narrow", "The footer is cut off on A4.", 63, 75),
    (9, "Upgrade guide is out of date", "It still describes version 1.", 64, 90),
]


@dataclass
class Example:
    clone: Repo
    issues: Path
    shas: dict[str, str]

    @property
    def options(self):
        return ("--git", self.clone.path, "--issues", self.issues)


def issue_rows():
    return [
        {
            "number": number,
            "title": title,
            "body": body,
            "author": {"login": "mei"},
            "createdAt": at(opened).isoformat(),
            "closedAt": closed and (at(closed) + timedelta(minutes=20)).isoformat(),
            "stateReason": "NOT_PLANNED" if number == 6 else "COMPLETED" if closed else "",
            "url": f"https://github.com/acme/widgets/issues/{number}",
            "comments": [
                {"body": "Done in https://github.com/acme/widgets/pull/23", "createdAt": at(90).isoformat()}
            ]
            * (number == 9),
        }
        for number, title, body, opened, closed in ISSUES
    ]


def build(folder):
    clone, shas = Repo(folder / "widgets"), {}
    test = "from widgets.invoice import round_total\ndef test_round_total():\n    assert round_total([1])\n"
    shas["first"] = clone.commit(
        "Start the project", {"README.md": "Widgets\n", "tests/test_invoice.py": test}, day=1
    )
    clone.git("tag", "v1.0")
    invoice = {"widgets/invoice.py": "def round_total(items):\n    return round(sum(items), 2)\n"}
    shas["closes"] = clone.commit("Round invoice totals once\n\nFixes #1", invoice, day=12)

    clone.branch("mail")
    mail = {"widgets/mail.py": "def send_reset_mail(smtp):\n    smtp.connect()\n"}
    shas["inherits"] = clone.commit("Open the SMTP connection first", mail, day=19)
    shas["merge"] = clone.merge(
        "mail", "Merge pull request #20 from dana/mail\n\nSend the password reset mail\n\nCloses #2"
    )

    export = {
        "widgets/export.py": "def export_csv(path):\n    return open(path, encoding='utf-8-sig')  # BOM\n"
    }
    shas["missing"] = clone.commit(
        "Write a BOM in export_csv so that Excel reads Chinese (#21)", export, day=41
    )
    clone.git("tag", "v1.1")
    shas["bot"] = clone.commit("Bump left-pad, see #777", day=45, GIT_AUTHOR_NAME="dependabot[bot]")
    search = {"widgets/search.py": "def fold_accents(word):\n    return word.replace('ü', 'u')  # umlauts\n"}
    shas["fixed"] = clone.commit("Add fold_accents so that search finds umlauts (#22)", search, day=52)
    shas["still open"] = clone.commit(
        "Set the Secure flag, fixes #7", {"widgets/session.py": "SECURE = True\n"}, day=66
    )
    shas["absent"] = clone.commit("Trim the cache\n\nFixes #99", {"widgets/cache.py": "LIMIT = 5\n"}, day=70)
    shas["revert"] = clone.commit(f'Revert "Trim the cache"\n\nThis reverts commit {shas["absent"]}.', day=71)
    shas["named"] = clone.commit("Tidy up (#23)", {"docs/notes.md": "Tidy\n"}, day=89)

    (folder / "issues.json").write_text(json.dumps(issue_rows()))
    return Example(clone, folder / "issues.json", shas)
