"""The options with which `audit`, `mine` and `suggest` say where a history is."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime, time, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import click

if TYPE_CHECKING:
    from tracebridge.history.reader import Span
    from tracebridge.history.sources import Origin
    from tracebridge.settings import Settings

Command = TypeVar("Command", bound=Callable[..., Any])


def _encoding(context: click.Context, option: click.Parameter, name: str | None) -> str | None:
    try:
        "a".encode(name or "utf-8")
    except (LookupError, ValueError):
        raise click.BadParameter(f"{name!r} is no text encoding. Try gbk, cp932, cp949 or cp1252.") from None
    return name


def _zone(context: click.Context, option: click.Parameter, name: str | None) -> tzinfo:
    try:
        return ZoneInfo(name) if name else UTC
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise click.BadParameter(f"{name!r} is not a time zone such as Asia/Shanghai.") from None


def _together(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


origin_options = _together(
    click.option(
        "--git",
        "clone",
        metavar="PATH",
        type=click.Path(exists=True, file_okay=False, path_type=Path),
        help="A local clone.  [default with --issues: this folder]",
    ),
    click.option(
        "--issues",
        "issue_files",
        metavar="FILE",
        multiple=True,
        type=click.Path(exists=True, path_type=Path),
        help="Exported issues: JSON from gh, JSON Lines, CSV, or a folder of JSON files. Repeat it to add an "
        "export of pull requests.",
    ),
    click.option("--repo", metavar="OWNER/NAME", help="The clone's repository.  [default: from FILE or git]"),
    click.option(
        "--former-name",
        "former_names",
        metavar="OWNER/NAME",
        multiple=True,
        help="An earlier name of the repository, whose references count too.",
    ),
    click.option(
        "--encoding",
        metavar="NAME",
        callback=_encoding,
        help="FILE's encoding where it is not Unicode: gbk, cp932 (Shift-JIS), cp949, cp1252.",
    ),
    click.option(
        "--date-order",
        type=click.Choice(["dmy", "mdy", "ymd"], case_sensitive=False),
        help="How FILE writes a date such as 01/02/2024.",
    ),
    click.option(
        "--timezone", "zone", metavar="NAME", callback=_zone, help="Of times that name none.  [default: UTC]"
    ),
    click.option("--wait", is_flag=True, help="Wait for GitHub's rate limit however long it takes."),
)

span_options = _together(
    click.argument("targets", metavar="[OWNER/REPO] [RANGE]", nargs=-1),
    click.option("--since", metavar="DATE", help="Only changes that landed on or after this day or time."),
    click.option("--until", metavar="DATE", help="Only changes that landed on or before this day or time."),
)

weights_option = click.option(
    "--weights",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Weights from `tracebridge train`, in place of the shipped ones.",
)


def make_origin(settings: "Settings", options: dict[str, Any], name: str = "") -> "Origin":
    from tracebridge.history.clone import repository_name
    from tracebridge.history.exports.files import Spelling
    from tracebridge.history.sources import Origin

    name = name or options["repo"]
    return Origin(
        repository=repository_name(name, settings.web_url) if name else "",
        clone=options["clone"] or Path(),
        issue_files=options["issue_files"],
        spelling=Spelling(options["encoding"], options["date_order"], options["zone"]),
        former_names=[repository_name(former, settings.web_url) for former in options["former_names"]],
        wait=options["wait"],
    )


def origin_and_span(settings: "Settings", options: dict[str, Any]) -> tuple["Origin", "Span"]:
    from tracebridge.history.reader import Span

    targets, name = list(options["targets"]), ""
    if not options["issue_files"]:
        if options["clone"]:
            raise click.UsageError(
                "--git needs --issues FILE. To read the issues from GitHub, name OWNER/REPO."
            )
        if not (name := options["repo"] or (targets.pop(0) if targets else "")):
            raise click.UsageError("Name OWNER/REPO, or pass --git PATH --issues FILE.")
    if len(targets) > 1:
        raise click.UsageError(f"Expected one revision range, such as v1.0..v1.1, not {' '.join(targets)!r}.")
    since, until = _moment(options, "since", time.min), _moment(options, "until", time.max)
    if since and until and since > until:
        raise click.UsageError("--since is later than --until.")
    return make_origin(settings, options, name), Span("".join(targets), since, until)


def warn(gaps: Iterable[str]) -> None:
    from tracebridge.output.terminal import one_line

    for gap in gaps:
        click.echo(f"Warning: {one_line(gap)}", err=True)


def _moment(options: dict[str, Any], name: str, time_of_day: time) -> datetime | None:
    from tracebridge.history.exports.dates import read_time, settle_order

    if not (text := options[name]):
        return None
    try:
        moment = read_time(
            text, options["date_order"] or settle_order([(f"--{name}", text)]), options["zone"]
        )
    except ValueError:
        raise click.UsageError(f"--{name}: cannot read {text!r}. Write it like 2024-03-31.") from None
    if ":" in text:
        return moment
    return datetime.combine(moment.astimezone(options["zone"]).date(), time_of_day, options["zone"])
