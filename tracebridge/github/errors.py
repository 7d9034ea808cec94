"""What can go wrong with GitHub, sorted by what the caller should do about it."""

from tracebridge.errors import TracebridgeError


class GitHubError(TracebridgeError):
    """A refusal that trying again will not change."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class NotFound(GitHubError):
    """Gone, or not visible with these credentials."""


class Forbidden(GitHubError):
    """A permission is missing."""


class Suspended(Forbidden):
    """The installation is suspended."""


class Unprocessable(GitHubError):
    """GitHub cannot do this: a diff too large, paging too deep, an empty repository."""


class Unavailable(GitHubError):
    """Worth another try. A write may or may not have taken effect."""


class RateLimited(GitHubError):
    def __init__(self, retry_at: float, is_guess: bool = False) -> None:
        super().__init__("GitHub's rate limit is used up", 429)
        # Seconds since the epoch.
        self.retry_at = retry_at
        # GitHub named no time, and then asks for longer and longer waits.
        self.is_guess = is_guess
