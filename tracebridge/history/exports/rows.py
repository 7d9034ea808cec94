"""An export's rows as issues and pull requests."""

import re
import unicodedata
from collections.abc import Iterator
from datetime import datetime, tzinfo
from typing import Any

from tracebridge.github.items import storable
from tracebridge.history.exports.dates import read_time
from tracebridge.history.exports.fields import FULL_COMMAND, REQUIRED, Row, plain
from tracebridge.history.records import Pull
from tracebridge.records import Comment, Issue
from tracebridge.spells import closed_spells

# 12, #12, 12.0, and 1,234 with any separator of thousands.
_NUMBER = re.compile(r"['#]? ?(\d{1,3}(?:[,.' ’]\d{3}){1,2}|\d{1,9})(?:[.,]0{1,2})?")
_URL = re.compile(r"/([\w.-]{1,39}/[\w.-]{1,100})/(issues|pulls?)/(\d{1,9})/?$", re.ASCII)
_SITE = re.compile(r"https?://[\w.:-]{1,100}", re.ASCII)
_NOTHING = frozenset(["", "null", "none", "nan", "nat", "na", "#na", "nil", "false", "no", "n"])
_CLOSED = frozenset(
    {"closed", "done", "completed", "resolved", "fixed", "merged", "true", "yes", "geschlossen", "erledigt"}
    | {"已关闭", "关闭", "已關閉", "已完成", "完成", "已解决"}
    | {"完了", "終了", "クローズ", "解決", "닫힘", "완료", "종료"}
)
_OPEN = frozenset({"open", "opened", "reopened", "offen", "打开", "开启", "未关闭", "オープン", "열림"})
_REASONS = {
    **dict.fromkeys(["completed", "done", "fixed", "resolved"], "completed"),
    **dict.fromkeys(["notplanned", "wontfix", "wontdo", "invalid"], "not_planned"),
    "duplicate": "duplicate",
    "reopened": "reopened",
}


class RowReader:
    def __init__(self, row: Row, date_order: str, zone: tzinfo) -> None:
        self.row, self.values = row, row.values
        self.date_order, self.zone = date_order, zone
        self.url = _URL.search(_text(self.values.get("url"))[-200:])
        self.events = _objects(self.values.get("events"))
        self.number = self._number()

    @property
    def repository(self) -> str:
        return self.url[1] if self.url else ""

    @property
    def web_url(self) -> str:
        """The GitHub that the row is from, if its address is a page's and not the API's."""
        site = self.url and self.url.string[: self.url.start()]
        return site if site and _SITE.fullmatch(site) else ""

    @property
    def is_pull(self) -> bool:
        marked = self.values.get("pull")
        return (
            (self.url is not None and self.url[2] != "issues")
            or isinstance(marked, dict)
            or not is_nothing(marked)
            or self._word("kind") in ("pull", "pr", "pullrequest")
            or self._word("state") == "merged"
            or not all(is_nothing(self.values.get(field)) for field in ("merged", "merge_commit"))
        )

    @property
    def is_closed(self) -> bool:
        # The state decides, as a reopened issue may keep its closing time.
        if self._word("state") in _OPEN:
            return False
        return self._word("state") in _CLOSED or self._word("closed") in _CLOSED or bool(self._closed_at())

    def issue(self) -> Issue:
        if not _text(self.values.get("title")):
            raise self._lacks("title")
        created_at = self._time(self.values.get("created"))
        if not created_at:
            raise self._lacks("created")
        events = [
            (time, _text(e.get("event")))
            for e in self.events
            if e.get("event") in ("closed", "reopened") and (time := self._created(e))
        ]
        assignees = self.values.get("assignees")
        people = re.split("[,;\n]", assignees) if isinstance(assignees, str) else _items(assignees)
        return Issue(
            number=self.number,
            title=_text(self.values["title"]),
            body=_text(self.values.get("body")),
            author=_login(self.values.get("author")),
            created_at=created_at,
            closed_at=self._closed_at() if self.is_closed else None,
            closed_spells=closed_spells(events),
            state_reason=_REASONS.get(self._word("reason"), ""),
            comments=tuple(self._comments()),
            assignees=tuple(filter(None, map(_login, people))),
        )

    def pull(self) -> Pull:
        commits = [e for e in self.events if e.get("event") == "committed"] or _objects(
            self.values.get("commits")
        )
        messages = (_text(commit.get("message") or commit.get("messageHeadline")) for commit in commits)
        marked = self.values.get("pull")
        merged = marked.get("merged_at") if isinstance(marked, dict) else self.values.get("merged")
        return Pull(
            number=self.number,
            title=_text(self.values.get("title")),
            body=_text(self.values.get("body")),
            author=_login(self.values.get("author")),
            created_at=self._time(self.values.get("created")),
            merged_at=self._time(merged),
            merge_commit=_text(_inner(self.values.get("merge_commit"), "oid")),
            branch=_text(_inner(self.values.get("branch"), "ref")),
            commit_titles=tuple(message.partition("\n")[0].strip() for message in messages),
            by_bot=_inner(self.values.get("author"), "type") == "Bot",
        )

    def related(self, field: str, repository: str) -> Iterator[int]:
        """The numbers, in this repository, that GitHub lists as closing it or as closed by it."""
        for item in _objects(self.values.get(field)):
            url = _URL.search(_text(item.get("url"))[-200:])
            elsewhere = url and repository and url[1].lower() != repository.lower()
            if isinstance(item.get("number"), int) and not elsewhere:
                yield item["number"]

    def _number(self) -> int:
        written = _text(self.values.get("number")) or (
            self.url[3] if self.url else _text(self.values.get("id"))
        )
        if not written:
            raise self._lacks("number")
        match = _NUMBER.fullmatch(unicodedata.normalize("NFKC", written[:30]))
        if not match or not (number := int(re.sub(r"\D", "", match[1]))):
            raise self.row.error(f"{written[:40]!r} is not an issue number.")
        return number

    def _comments(self) -> Iterator[Comment]:
        timeline = [event for event in self.events if event.get("event") == "commented"]
        for comment in timeline or _objects(self.values.get("comments")):
            author = _login(comment.get("author") or comment.get("user"))
            if not author.endswith("[bot]"):
                yield Comment(_text(comment.get("body")), author, self._created(comment))

    def _created(self, item: dict[str, Any]) -> datetime | None:
        return self._time(item.get("created_at") or item.get("createdAt"))

    def _closed_at(self) -> datetime | None:
        # gh has both `closed`, a flag, and `closedAt`.
        return None if self._word("closed") in _CLOSED else self._time(self.values.get("closed"))

    def _time(self, value: Any) -> datetime | None:
        # Go, in which gh is written, has the year 1 for no time.
        if is_nothing(value) or _text(value).startswith("0001-01-01"):
            return None
        try:
            return read_time(_text(value), self.date_order, self.zone)
        except ValueError:
            problem = f"cannot read the date {_text(value)[:40]!r}. Write it like 2024-03-31 14:05 +0800."
            raise self.row.error(problem) from None

    def _word(self, field: str) -> str:
        return plain(_text(self.values.get(field))[:30])

    def _lacks(self, field: str) -> Exception:
        advice = "" if field in self.values else f" Export with: {FULL_COMMAND}"
        return self.row.error(f"the {REQUIRED[field]} is missing.{advice}")


def is_nothing(value: Any) -> bool:
    return not value or plain(_text(value)[:10]) in _NOTHING


def _text(value: Any) -> str:
    if value is None or isinstance(value, list | dict):
        return ""
    return storable(str(value)).replace("\r\n", "\n").replace("\r", "\n").strip()


def _login(user: Any) -> str:
    login = _text(_inner(user, "login")).removeprefix("@")
    # gh writes an App as app/NAME.
    return f"{login[4:]}[bot]" if login.startswith("app/") else login


def _inner(value: Any, key: str) -> Any:
    return value.get(key) if isinstance(value, dict) else value


def _items(value: Any) -> list[Any]:
    # REST has a count where gh has a list, and GraphQL has its list under `nodes`.
    items = _inner(value, "nodes")
    return items if isinstance(items, list) else []


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in _items(value) if isinstance(item, dict)]
