"""Have a service translate a whole history before it is ranked, for the commands that replay one."""

import logging
from collections.abc import Iterable

from tracebridge.records import Change, Issue
from tracebridge.text.analyzer import Analyzer

log = logging.getLogger(__name__)


def prefetch(analyzer: Analyzer, *records: Iterable[Issue | Change]) -> None:
    """Titles first, should the budget run out. Diffs and records with a translation are not sent."""
    if not analyzer.service:
        return
    wanted = [record for group in records for record in group if not record.translation]
    fetched = analyzer.fetch([*(record.title for record in wanted), *(record.body for record in wanted)])
    if not fetched.complete:
        log.warning("Some text is read by the glossary instead: %s.", fetched.problem)
