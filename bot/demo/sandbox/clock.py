"""The sandbox's present, which stamps everything and goes out in the Date header."""

from datetime import UTC, datetime, timedelta


class Clock:
    """Follows real time until it is set, and then stands still. GitHub's times have whole seconds."""

    def __init__(self) -> None:
        self._fixed: datetime | None = None

    def now(self) -> datetime:
        return (self._fixed or datetime.now(UTC)).replace(microsecond=0)

    def set(self, moment: datetime | None) -> None:
        """Stop the clock at `moment`, or let it follow real time again."""
        self._fixed = moment and moment.astimezone(UTC)

    def advance(self, **span: float) -> None:
        self.set(self.now() + timedelta(**span))


def stamp(moment: datetime | None) -> str | None:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ") if moment else None
