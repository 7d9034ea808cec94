"""The names under which exports hold each field."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from tracebridge.errors import TracebridgeError

FULL_COMMAND = (
    "gh issue list --state all --limit 100000 "
    "--json number,title,body,author,createdAt,closedAt,state,stateReason,comments,assignees,url"
)
REQUIRED = {"number": "number", "title": "title", "created": "creation time"}

# Without case, spaces and punctuation. Where a file has several, the earlier name wins.
_NAMES = {
    "number": "number issuenumber issueno issue# iid 问题编号",
    # These may only count the rows, so an address is believed before them.
    "id": "issueid nummer 编号 編號 番号 번호 no nr num # id issue",
    "url": "htmlurl url issueurl link 链接",
    "title": "title issuetitle summary subject titel betreff 标题 標題 タイトル 件名 題名 제목",
    "body": "body description text content beschreibung 描述 内容 正文 本文 説明 내용 설명 본문",
    "author": "author user authorlogin userlogin reporter creator createdby openedby autor ersteller "
    "作者 创建者 创建人 作成者 작성자",
    "created": "createdat created createdon createddate datecreated creationtime creationdate createdtime "
    "opened openedat openedon dateopened erstellt erstelltam erstelldatum 创建时间 创建日期 建立時間 "
    "作成日時 作成日 생성일 생성일시 작성일",
    "closed": "closedat closed closedon closeddate dateclosed closedtime resolved resolvedat geschlossen "
    "geschlossenam 关闭时间 关闭日期 關閉時間 終了日時 終了日 完了日 クローズ日時 クローズ日 종료일 종료일시",
    "state": "state status 状态 狀態 状態 ステータス 상태",
    "reason": "statereason reason resolution",
    "assignees": "assignees assignee assignedto 负责人 担当者 담당자",
    "comments": "comments",
    "events": "events timeline",
    "kind": "type kind",
    "pull": "pullrequest ispullrequest ispr pullrequesturl",
    "merged": "mergedat",
    "merge_commit": "mergecommitsha mergecommit",
    "branch": "headrefname head",
    "commits": "commits",
    "closes": "closingissuesreferences",
    "closed_by": "closedbypullrequestsreferences",
}
_FIELDS = {name: (field, rank) for field, names in _NAMES.items() for rank, name in enumerate(names.split())}


@dataclass(frozen=True, slots=True)
class Row:
    """One issue or pull request, with its values as the file has them."""

    place: str
    values: dict[str, Any]

    def error(self, problem: str) -> TracebridgeError:
        return TracebridgeError(f"{self.place}: {problem}")


def locate(names: Iterable[str]) -> dict[str, int]:
    """The position of each field that is among these column names or keys."""
    known = sorted((found, place) for place, name in enumerate(names) if (found := _field(name)))
    return {field: place for (field, _), place in reversed(known)}


def missing(fields: Iterable[str]) -> list[str]:
    """The required fields that are not among these, in words."""
    present = set(fields)
    if present & {"url", "id"}:
        present.add("number")
    return [words for field, words in REQUIRED.items() if field not in present]


def plain(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKC", text).casefold() if c.isalnum() or c == "#")


@lru_cache(4096)
def _field(name: str) -> tuple[str, int] | None:
    return _FIELDS.get(plain(name[:100]).removesuffix("utc"))
