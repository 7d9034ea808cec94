"""The check run on a pull request or a commit."""

from typing import Any

from tracebridge.commands import Command, button_identifier
from tracebridge.messages.comment import how_to_answer
from tracebridge.messages.markdown import code
from tracebridge.messages.style import Style
from tracebridge.testlinks.testmap import ChangeTests
from tracebridge.verdict import IssueRef, Note, Verdict

CHECK_NAME = "tracebridge"
# Of links, tests and untested code.
MAX_LISTED = 10
# GitHub allows 65,535, and counts bytes.
MAX_BYTES = 60_000


def check_fields(verdict: Verdict, style: Style) -> dict[str, Any]:
    """The fields of a concluded check run, as GitHub's API takes them."""
    conclusion, title, paragraphs = _outcome(verdict, style)
    if conclusion == "neutral" and style.config.require_link and style.on_pull:
        conclusion, title = "failure", style.say("check.required_title", outcome=title)
        paragraphs.insert(0, style.say("check.required"))
    paragraphs += _tests(verdict.tests, style) if verdict.tests else []
    paragraphs += (f"> {_note(note, style)}" for note in verdict.notes)
    summary = "\n\n".join(paragraphs)
    # Whole lines go, so that no code span is left open.
    while len(summary.encode()) > MAX_BYTES:
        summary = summary.rpartition("\n")[0]
    offers_buttons = verdict.suggestions and style.on_pull and style.commands
    return {
        "name": CHECK_NAME,
        "status": "completed",
        "conclusion": conclusion,
        "output": {"title": title, "summary": summary},
        "actions": _buttons(verdict.suggestions[0].issue, style) if offers_buttons else [],
    }


def _outcome(verdict: Verdict, style: Style) -> tuple[str, str, list[str]]:
    if verdict.linked:
        lines = [style.say("check.closes", issue=style.issue(issue)) for issue in verdict.closes]
        lines += [style.say("check.mentions", issue=style.issue(issue)) for issue in verdict.mentions]
        names = ", ".join(issue.reference for issue in verdict.linked[:3]) + (
            ", …" if verdict.linked[3:] else ""
        )
        return "success", style.say("check.linked_title", issues=names), [_listing(lines, style)]
    if verdict.skipped:
        return "skipped", style.say("check.skipped_title"), [style.say(f"skipped.{verdict.skipped}")]
    if verdict.dismissed:
        return "neutral", style.say("check.dismissed_title"), [style.say("check.dismissed")]
    if not verdict.suggestions:
        return "neutral", style.say("check.none_title"), [style.say("check.none")]
    best = verdict.suggestions[0]
    certainty = "likely" if best.confident else "possible"
    rows = (
        f"| {style.issue(one.issue)} | {style.likelihood(one)} | {'<br>'.join(style.reasons(one))} |"
        for one in verdict.suggestions
    )
    paragraphs = [
        style.say(f"check.{certainty}"),
        "\n".join([style.say("check.columns"), "|---|---|---|", *rows]),
    ]
    if style.on_pull:
        paragraphs.append(how_to_answer(best.issue, style))
    return "neutral", style.say(f"check.{certainty}_title", issue=best.issue.reference), paragraphs


def _tests(found: ChangeTests, style: Style) -> list[str]:
    paragraphs = []
    if found.tests:
        lines = [
            code(test.path)
            + (": " + ", ".join(map(code, test.cases[:3])) if test.cases else "")
            + (", …" if test.cases[3:] else "")
            for test in found.tests
        ]
        paragraphs += [f"### {style.say('tests.covering')}", _listing(lines, style)]
    if found.untested:
        lines = [code(one.path) + (f": {code(one.name)}" if one.name else "") for one in found.untested]
        paragraphs += [f"### {style.say('tests.untested')}", _listing(lines, style)]
    return [*paragraphs, style.say("tests.caveat")] if paragraphs else []


def _listing(lines: list[str], style: Style) -> str:
    rest = [style.say("check.more", count=len(lines) - MAX_LISTED)] if len(lines) > MAX_LISTED else []
    return "\n".join(f"- {line}" for line in [*lines[:MAX_LISTED], *rest])


def _note(note: Note, style: Style) -> str:
    values = {
        name: code(value) if isinstance(value, str) else f"{value:,}" for name, value in note.values.items()
    }
    return style.say(f"notes.{note.kind}", **values)


def _buttons(issue: IssueRef, style: Style) -> list[dict[str, str]]:
    return [
        {
            "label": style.say(f"buttons.{verb}", issue=f"#{issue.number}"),
            "description": style.say(f"buttons.{verb}_hint", issue=f"#{issue.number}"),
            "identifier": button_identifier(
                Command(verb, issue.number, "" if issue.own else issue.repository_id)
            ),
        }
        for verb in ("link", "close", "dismiss")
    ]
