"""People's text within a comment or a check run. It must format nothing, ping nobody and mark no issue."""

from tracebridge.output.markdown import escape, quiet_url
from tracebridge.output.terminal import one_line

MAX_CHARACTERS = 256


def text(written: str) -> str:
    return escape(_short(written))


def code(written: str) -> str:
    # Without a backtick or a pipe, nothing can end the span or the table cell around it.
    inert = one_line(_short(written)).replace("`", "'").replace("|", "¦")
    # GitHub does not document that code hides references and mentions.
    inert = inert.replace("#", "#\u200b").replace("@", "@\u200b")
    return f"`{inert or ' '}`"


def issue_link(label: str, web_url: str, repository: str, number: int) -> str:
    """A reference of our own, such as `#12`, that leaves no backlink on the issue."""
    url = quiet_url(f"{web_url}/{repository}/issues/{number}")
    return f"[`{label}`]({url})" if url else f"`{label}`"


def _short(written: str) -> str:
    return written if len(written) <= MAX_CHARACTERS else written[: MAX_CHARACTERS - 1] + "…"
