"""References that were written under a name which the repository no longer has."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from tracebridge.history.records import History
from tracebridge.references import Reference

# Online, each costs a request.
MAX_FORMER_NAMES = 10


def possible_former_names(history: History) -> list[str]:
    """Repositories that changes refer to and that share this one's owner or name, the commonest first."""
    owner, _, name = history.repository.lower().partition("/")
    named = Counter(ref.repository for work in history.work for ref in work.references if ref.repository)
    kin = (
        other
        for other, _ in named.most_common()
        if other.startswith(f"{owner}/") or other.endswith(f"/{name}")
    )
    return list(kin)[:MAX_FORMER_NAMES]


def with_former_names(history: History, names: Collection[str]) -> History:
    former = {name.lower() for name in names}

    def own(reference: Reference) -> Reference:
        return replace(reference, repository="") if reference.repository in former else reference

    work = (replace(each, references=tuple(map(own, each.references))) for each in history.work)
    return replace(history, work=tuple(work))
