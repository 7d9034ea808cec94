"""Reading exported files and folders into a tracker."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, time, timedelta, tzinfo
from pathlib import Path

from tracebridge.errors import TracebridgeError
from tracebridge.history.exports.dates import settle_order
from tracebridge.history.exports.documents import json_rows
from tracebridge.history.exports.fields import FULL_COMMAND, Row
from tracebridge.history.exports.rows import RowReader
from tracebridge.history.exports.tables import table_rows
from tracebridge.history.records import Pull, Tracker
from tracebridge.records import Issue

MAX_FILE_BYTES = 1_000_000_000
GH_DEFAULT_LIMIT = 30

_JSON_SUFFIXES = (".json", ".jsonl")
_JSON = re.compile(r"[\s\[]*+(?:[{\]]|$)")


@dataclass(frozen=True)
class Spelling:
    """What a file cannot say about itself."""

    encoding: str | None = None
    date_order: str | None = None
    zone: tzinfo = UTC


@dataclass(frozen=True)
class Export:
    tracker: Tracker
    # "owner/name", as given or as the issues' addresses show it.
    repository: str = ""
    web_url: str = ""
    warnings: tuple[str, ...] = ()


def read_export(paths: Sequence[Path], repository: str = "", spelling: Spelling | None = None) -> Export:
    spelling = spelling or Spelling()
    collected = _Collected(repository)
    for path in paths:
        for rows in _files(path, spelling):
            order = spelling.date_order or settle_order(_dates(rows))
            collected.add([RowReader(row, order, spelling.zone) for row in rows])
    tracker = collected.tracker(spelling.zone)
    return Export(
        tracker, collected.repository, collected.web_url, tuple(_warnings(tracker, collected.foreign))
    )


@dataclass
class _Collected:
    repository: str
    issues: dict[int, Issue] = field(default_factory=dict)
    pulls: dict[int, Pull] = field(default_factory=dict)
    closing: defaultdict[int, set[int]] = field(default_factory=lambda: defaultdict(set))
    closed: set[int] = field(default_factory=set)
    # The repository that the rows' addresses name, where that is not the one asked for.
    foreign: str = ""
    web_url: str = ""
    _home: str = ""

    def add(self, rows: list[RowReader]) -> None:
        for row in rows:
            self._check_home(row)
            if row.is_pull:
                # The list of issues says less about a pull request than the list of pull requests.
                pulls = (row.pull(), self.pulls.get(row.number, Pull(row.number)))
                self.pulls[row.number] = max(pulls, key=lambda pull: bool(pull.merge_commit))
                self.closing[row.number].update(row.related("closes", self._home))
            else:
                self._add_issue(row)

    def tracker(self, zone: tzinfo) -> Tracker:
        issues = [issue for number, issue in sorted(self.issues.items()) if number not in self.pulls]
        # Where a file has days without hours, an issue closed on a day was open during it.
        if all(
            _is_midnight(issue.created_at, zone) and _is_midnight(issue.closed_at, zone) for issue in issues
        ):
            day = timedelta(days=1, seconds=-1)
            issues = [replace(issue, closed_at=issue.closed_at and issue.closed_at + day) for issue in issues]
        return Tracker(
            {issue.number: issue for issue in issues},
            dict(sorted(self.pulls.items())),
            {pull: frozenset(numbers) for pull, numbers in self.closing.items() if numbers},
            frozenset(
                issue.number for issue in issues if issue.number in self.closed and not issue.closed_at
            ),
        )

    def _add_issue(self, row: RowReader) -> None:
        issue = row.issue()
        # Pages that overlap repeat an issue. Only its creation time can never have changed.
        if self.issues.get(issue.number, issue).created_at != issue.created_at:
            raise row.row.error(f"the number {issue.number} is already that of another issue.")
        self.issues[issue.number] = issue
        (self.closed.add if row.is_closed else self.closed.discard)(issue.number)
        for pull in row.related("closed_by", self._home):
            self.closing[pull].add(issue.number)

    def _check_home(self, row: RowReader) -> None:
        if not row.repository or row.repository.lower() == self._home.lower():
            return
        if self._home:
            raise row.row.error(
                f"this is from {row.repository}, earlier rows from {self._home}. Export one repository."
            )
        self._home, self.web_url = row.repository, row.web_url
        self.repository = self.repository or self._home
        self.foreign = self._home if self._home.lower() != self.repository.lower() else ""


def _files(path: Path, spelling: Spelling) -> Iterator[list[Row]]:
    if not path.is_dir():
        yield _rows(path, spelling)
        return
    names = sorted(name for name in path.rglob("*") if name.suffix.lower() in _JSON_SUFFIXES)
    found = False
    for name in names:
        if name.is_file() and not any(part.startswith(".") for part in name.relative_to(path).parts):
            # A backup keeps other things beside its issues, such as its own state.
            rows = [row for row in _rows(name, spelling) if row.values.keys() & {"number", "title"}]
            found = found or bool(rows)
            yield rows
    if not found:
        raise TracebridgeError(f"The folder {path} holds no JSON file with an issue.")


def _rows(path: Path, spelling: Spelling) -> list[Row]:
    text = _read_text(path, spelling.encoding)
    if not text.strip():
        raise TracebridgeError(f"{path} is empty. Export with: {FULL_COMMAND}")
    is_json = path.suffix.lower() in _JSON_SUFFIXES or _JSON.match(text)
    return list((json_rows if is_json else table_rows)(text, str(path)))


def _read_text(path: Path, encoding: str | None) -> str:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise TracebridgeError(f"{path} is over {MAX_FILE_BYTES:,} bytes. Split it, and repeat --issues.")
    data = path.read_bytes()
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise TracebridgeError(f"{path} is a workbook or an archive. Save it as CSV UTF-8.")
    try:
        return data.decode(encoding or json.detect_encoding(data)).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise TracebridgeError(
            f"{path}, line {line}: not {encoding or 'UTF-8'} text. Name the file's encoding: --encoding gbk "
            "(Chinese), cp932 (Japanese Shift-JIS), cp949 (Korean) or cp1252 (Western European)."
        ) from None


def _dates(rows: list[Row]) -> Iterator[tuple[str, str]]:
    for row in rows:
        for name in ("created", "closed", "merged"):
            if isinstance(value := row.values.get(name), str):
                yield row.place, value


def _is_midnight(moment: datetime | None, zone: tzinfo) -> bool:
    return moment is None or moment.astimezone(zone).time() == time()


def _warnings(tracker: Tracker, foreign: str) -> Iterator[str]:
    if not any(map(tracker.is_closed, tracker.issues)):
        what = "no closed issue" if tracker.issues else "no issue"
        yield f"The export holds {what}, so it is probably partial. Export them all with: {FULL_COMMAND}"
    elif GH_DEFAULT_LIMIT in (len(tracker.issues), len(tracker.issues) + len(tracker.pulls)):
        yield f"The export stops at {GH_DEFAULT_LIMIT}, as gh does by default. Get all with: {FULL_COMMAND}"
    if tracker.issues and not any(issue.body for issue in tracker.issues.values()):
        yield "The export has no body or description of any issue, so only titles were compared."
    if undated := len(tracker.closed_undated):
        yield f"Closed issues without a closing time ({undated}) were candidates for every later change."
    if foreign:
        yield f"The export's addresses are those of {foreign}, which is not the repository that was named."
