"""The comment on a pull request."""

from tracebridge.commands import link_line
from tracebridge.github.sticky import MARKER
from tracebridge.messages.style import Style
from tracebridge.verdict import IssueRef, Verdict


def comment_body(verdict: Verdict, style: Style) -> str | None:
    """None unless there is a confident suggestion and the repository wants comments."""
    suggestion = verdict.confident
    if suggestion is None or style.config.mode != "comment":
        return None
    paragraphs = [
        MARKER,
        style.say("comment.opening", likelihood=style.likelihood(suggestion)),
        f"> {style.issue(suggestion.issue)}",
        "\n".join(f"- {reason}" for reason in style.reasons(suggestion)),
        how_to_answer(suggestion.issue, style),
        f"<sub>{style.say('comment.footer')}</sub>",
    ]
    return "\n\n".join(filter(None, paragraphs))


def how_to_answer(issue: IssueRef, style: Style) -> str:
    closes, relates = (f"`{link_line(issue.reference, closing)}`" for closing in (True, False))
    by_hand = style.say("answer.by_hand", closes=closes, relates=relates)
    if not style.commands:
        return by_hand
    # A bare number, so that a reply which dismisses the issue leaves no backlink on it either.
    target = issue.number if issue.own else issue.reference
    replies = {verb: f"`/tracebridge {verb} {target}`" for verb in ("close", "link", "dismiss")}
    return f"{by_hand} {style.say('answer.by_reply', **replies)}"
