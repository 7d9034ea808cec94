"""gensim, which cannot be installed on every Python that the rest runs on."""

from importlib.util import find_spec

from tracebridge.errors import TracebridgeError


def has_gensim() -> bool:
    return find_spec("gensim") is not None


def require_gensim(purpose: str) -> None:
    if not has_gensim():
        raise TracebridgeError(f"{purpose} needs gensim, which comes with tracebridge up to Python 3.13.")
