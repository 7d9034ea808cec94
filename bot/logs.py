"""Logging for the server's processes: a line for each record, with ids but no secret and no issue text."""

import logging
import re
import time
import traceback
from typing import Any

from tracebridge.errors import TracebridgeError
from tracebridge.settings import Settings

_OWN_LOGGERS = ("bot", "workers", "tracebridge")
_SECRETS = re.compile(
    # A query holds the set-up token or an OAuth code. The rest: a URL's password, and GitHub's tokens.
    r"(?<=\?)[^\s'\"]+|(?<=://)[^\s/@]+(?=@)|\b(?:gh[opsur]_|github_pat_|eyJ)[\w.-]+"
)
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+")


def configure_logging(settings: Settings, role: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(SafeFormatter(role))
    # Libraries stay at WARNING whatever the setting: below it PyGithub logs whole bodies.
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    for name in _OWN_LOGGERS:
        logging.getLogger(name).setLevel(settings.log_level)


class SafeFormatter(logging.Formatter):
    def __init__(self, role: str) -> None:
        super().__init__()
        self.role = role

    def format(self, record: logging.LogRecord) -> str:
        moment = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(record.created))
        lines = [f"{moment} {record.levelname} {self.role}: {_CONTROLS.sub(' ', record.getMessage())}"]
        if record.exc_info and record.exc_info[1]:
            lines += _trace(record.exc_info[1], record.exc_info[2])
        return _SECRETS.sub("[hidden]", "\n".join(lines))


def _trace(error: BaseException, frames: Any) -> list[str]:
    """Where it happened, without a foreign exception's message, which may quote an issue."""
    said = f": {_CONTROLS.sub(' ', str(error))}" if isinstance(error, TracebridgeError | OSError) else ""
    return [*(frame.rstrip() for frame in traceback.format_tb(frames)), f"  {type(error).__name__}{said}"]
