"""Dates as spreadsheets write them. One file has one order of day and month, and it is never guessed."""

import re
import unicodedata
import warnings
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo

from dateutil import parser

from tracebridge.errors import TracebridgeError

ORDERS = ("dmy", "mdy", "ymd")
MAX_DATE_CHARACTERS = 80

_NUMERIC = re.compile(r"(?<![\d:.+-])(\d{1,4}) ?([-/.]) ?(\d{1,2}) ?\2 ?(\d{1,4})(?![\d:])\.?")
_EAST_ASIAN_DATE = re.compile(r"(\d{4}) ?[年년] ?(\d{1,2}) ?[月월] ?(\d{1,2}) ?[日일]")
_EAST_ASIAN_TIME = re.compile(r"(\d{1,2}) ?[時时点시] ?(\d{1,2}) ?[分분](?: ?(\d{1,2}) ?[秒초])?")
_HALF_OF_DAY = re.compile(r"(?:(上午|午前|오전)|下午|午後|오후) ?([\d:]{3,8})")
# dateutil reads "GMT+8" the POSIX way, as eight hours behind.
_NAMED_OFFSET = re.compile(r"(?:GMT|UTC)(?=[+-]\d)")
_GERMAN_MONTHS = "Januar,Februar,März Mär Mrz,,Mai,Juni,Juli,,,Oktober Okt,,Dezember Dez"
_EXCEL_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001
# Two defaults that share nothing: a value that lacks its year, month or day differs between them.
_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 3))  # noqa: DTZ001


class _Names(parser.parserinfo):
    MONTHS = [  # noqa: RUF012
        (*english, *german.split())  # type: ignore[misc]
        for english, german in zip(parser.parserinfo.MONTHS, _GERMAN_MONTHS.split(","), strict=True)
    ]
    JUMP = [*parser.parserinfo.JUMP, "um", "Uhr"]  # noqa: RUF012


_PARSER = parser.parser(_Names())


def settle_order(values: Iterable[tuple[str, str]]) -> str:
    """The one order that fits all the (place, date) pairs of a file."""
    possible = set(ORDERS)
    open_cases: list[tuple[str, str, dict[str, date]]] = []
    for place, text in values:
        match = _NUMERIC.search(_normal(text))
        if not match or len(match[1]) == 4 or not (readings := _readings(match)):
            continue
        if not possible & readings.keys():
            raise TracebridgeError(
                f"{place}: {text!r} has day and month in another order than earlier dates."
            )
        possible &= readings.keys()
        open_cases.append((place, text, readings))
    for place, text, readings in open_cases:
        meanings = {readings[order]: order for order in sorted(possible)}
        if len(meanings) > 1:
            choices = " or ".join(f"--date-order {order} ({day:%d %B %Y})" for day, order in meanings.items())
            raise TracebridgeError(f"{place}: the date {text!r} is ambiguous. Pass {choices}.")
    return min(possible)


def read_time(text: str, order: str, zone: tzinfo) -> datetime:
    """The time in UTC. `zone` is for a value that names none. Raises ValueError."""
    if len(text) > MAX_DATE_CHARACTERS:
        raise ValueError(text)
    try:
        time = _parse(_normal(text), order)
        return (time if time.tzinfo else time.replace(tzinfo=zone)).astimezone(UTC)
    except OverflowError:
        raise ValueError(text) from None


def _parse(text: str, order: str) -> datetime:
    if re.fullmatch(r"\d{5}(?:[.,]\d+)?", text):
        return _EXCEL_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))
    if re.fullmatch(r"\d{10}(?:\d{3}|\.\d+)?", text):
        return datetime.fromtimestamp(int(text[:10]), UTC)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if match := _NUMERIC.search(text):
        day = _day(match, "ymd" if len(match[1]) == 4 else order)
        text = f"{day.isoformat()} {text[: match.start()]} {text[match.end() :].lstrip('T')}"
    elif not re.search(r"[^\W\d]{3}", text):
        raise ValueError(text)
    with warnings.catch_warnings():
        # CST is in China and in Chicago, and dateutil would only warn that it dropped the name.
        warnings.simplefilter("error")
        try:
            first, second = (_PARSER.parse(text, default) for default in _DEFAULTS)
        except Warning:
            raise ValueError(text) from None
    if first != second:
        raise ValueError(text)
    return first


def _normal(text: str) -> str:
    if text.isascii() and text[-1:] == "Z":
        return text
    text = " ".join(unicodedata.normalize("NFKC", text[:MAX_DATE_CHARACTERS]).lstrip("'").split())
    text = _EAST_ASIAN_DATE.sub(r"\1-\2-\3 ", text)
    text = _EAST_ASIAN_TIME.sub(lambda time: f"{time[1]}:{time[2]:0>2}:{time[3] or '':0>2}", text)
    text = _HALF_OF_DAY.sub(lambda time: f" {time[2]} {'AM' if time[1] else 'PM'}", text)
    return _NAMED_OFFSET.sub("", text).strip()


def _readings(match: re.Match[str]) -> dict[str, date]:
    readings = {}
    # Nobody puts the month first with dots.
    for order in ("dmy", "ymd") if match[2] == "." else ORDERS:
        with suppress(ValueError):
            readings[order] = _day(match, order)
    tomorrow = datetime.now(UTC).date() + timedelta(days=1)
    # With two-digit years, 31/01/24 is not in 2031.
    if len(match[4]) <= 2:
        return {order: day for order, day in readings.items() if day <= tomorrow} or readings
    return readings


def _day(match: re.Match[str], order: str) -> date:
    parts = dict(zip(order, match.group(1, 3, 4), strict=True))
    if len(parts["y"]) not in (2, 4):
        raise ValueError(match[0])
    year = int(parts["y"])
    return date(year + 2000 if year < 100 else year, int(parts["m"]), int(parts["d"]))
