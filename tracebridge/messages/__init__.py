"""What we write on GitHub. The words are in one TOML file for each language."""

from tracebridge.messages.check import CHECK_NAME, check_fields
from tracebridge.messages.comment import comment_body
from tracebridge.messages.style import Style

__all__ = ["CHECK_NAME", "Style", "check_fields", "comment_body"]
