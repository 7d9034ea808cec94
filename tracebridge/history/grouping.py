"""Grouping commits into the pull requests that brought them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from tracebridge.github.items import pull_id
from tracebridge.history.commits import Commit
from tracebridge.history.records import Apart, Part, Pull, Tracker, Work
from tracebridge.records import Change, ChangeKind
from tracebridge.references import Reference, change_references, find_references

# As GitHub, bors and Bitcoin Core's merge script write it.
_MERGE_TITLE = re.compile(
    r"(?:(?:auto|rollup) merge of|merged?(?: pull request| pr)?) (?P<name>[\w.-]{1,39}/[\w.-]{1,100})?"
    r"#(?P<number>\d{1,9})\b(?: (?:from|-) [\w-]{1,39}[/:](?P<branch>[^\s,]*).*)?:? ?",
    re.IGNORECASE,
)
_SQUASH_TITLE = re.compile(r" ?\(#(?P<number>\d{1,9})\)$")
_NOREPLY = re.compile(r"(?:\d+\+)?([^@]+)@users\.noreply\.")
_BOT = re.compile(r"\[bot\]$|^(?:dependabot|renovate|github-actions)$|[-_ ]bot$", re.IGNORECASE)
_REVERT_TITLE = re.compile(r"revert(?: \"|:|\([^()]{1,50}\):)", re.IGNORECASE)
_REVERTS = re.compile(r"This reverts commit ([0-9a-f]{40,64})")


def group(commits: Mapping[str, Commit], tracker: Tracker, repository: str, host: str) -> list[Work]:
    """Every commit in exactly one piece of work. `commits` holds parents first, and ends with the tip.

    Pull requests that were merged elsewhere follow, not examined: their links still count.
    """
    return list(_Grouper(commits, tracker, repository, host).work())


def author_login(name: str, email: str) -> str:
    """The GitHub login where the address shows it, else the name."""
    private = _NOREPLY.match(email)
    return private[1] if private else name


def apart(change: Change) -> Apart | None:
    """Why the change needs no issue, if it needs none."""
    if change.kind == "merge":
        return "merge"
    if _BOT.search(change.author) or change.branch.startswith(("dependabot/", "renovate/")):
        return "bot"
    return "revert" if _REVERT_TITLE.match(change.title) or _REVERTS.match(change.body) else None


def names_its_pull(commit: Commit, number: int) -> bool:
    squash = _SQUASH_TITLE.search(commit.title)
    return bool(squash and int(squash["number"]) == number)


class _Grouper:
    def __init__(self, commits: Mapping[str, Commit], tracker: Tracker, repository: str, host: str) -> None:
        self.commits, self.tracker, self.repository, self.host = commits, tracker, repository, host
        self.merged_as = {pull.merge_commit: pull for pull in tracker.pulls.values() if pull.merged_at}
        self.members: dict[int, list[Commit]] = defaultdict(list)
        self.owners = self._owners()
        for sha, commit in commits.items():
            if number := self.owners.get(sha):
                self.members[number].append(commit)
        self.logins = self._logins()
        self.reverted = self._reverted()

    def work(self) -> Iterator[Work]:
        for sha, commit in self.commits.items():
            number = self.owners.get(sha)
            if not number:
                yield self._commit_work(commit)
            elif commit is self.members[number][-1]:
                members = self.members[number]
                yield self._pull_work(self.tracker.pulls.get(number) or self._pull_from_git(number), members)
        for number, pull in sorted(self.tracker.pulls.items()):
            if pull.merged_at and number not in self.members:
                yield replace(self._pull_work(pull, []), examined=False)

    def _pull_work(self, pull: Pull, members: list[Commit]) -> Work:
        messages = [self._message(commit, pull.number) for commit in members]
        references = change_references(pull.title, pull.body, messages, self.repository, self.host)
        references += [
            Reference(number, True) for number in sorted(self.tracker.closing.get(pull.number, ()))
        ]
        own = [text for text, commit in zip(messages, members, strict=True) if not commit.is_merge]
        landed_at = members[-1].committed_at if members else pull.merged_at
        assert landed_at
        change = Change(
            pull_id(pull.number),
            "pull",
            pull.title,
            pull.body,
            pull.author,
            pull.created_at or landed_at,
            branch=pull.branch,
            commit_messages=tuple(own),
        )
        work = self._with_parts(members, Work(change, landed_at, tuple(references), pull.number))
        return replace(work, apart="bot") if pull.by_bot else work

    def _commit_work(self, commit: Commit) -> Work:
        kind: ChangeKind = "merge" if commit.is_merge else "commit"
        change = Change(
            commit.sha, kind, commit.title, commit.body, self._author(commit), commit.committed_at
        )
        references = find_references(self._message(commit), self.repository, self.host, markdown=False)
        return self._with_parts([commit], Work(change, commit.committed_at, tuple(references)))

    def _with_parts(self, members: list[Commit], work: Work) -> Work:
        parts = (Part(c.sha, c.title, self._author(c), c.committed_at, c.is_merge) for c in members)
        own = [commit.sha in self.reverted for commit in members if not commit.is_merge]
        reverted = bool(members) and (members[-1].sha in self.reverted or (bool(own) and all(own)))
        return replace(work, parts=tuple(parts), apart=apart(work.change), reverted=reverted)

    def _owners(self) -> dict[str, int | None]:
        """The pull request of each commit. The innermost wins, so a release's merge claims no feature."""
        owners: dict[str, int | None] = {}
        # Each entry walks one branch down to what is already placed. Older merges come off first.
        branches: list[tuple[str, int | None]] = [(sha, None) for sha in list(self.commits)[-1:]]
        while branches:
            sha, outer = branches.pop()
            rebased, titles = None, Counter[str]()
            while sha in self.commits and sha not in owners:
                commit = self.commits[sha]
                number = self._pull_of(commit, outer)
                if number:
                    rebased, titles = number, self._rebased_titles(commit, number)
                elif titles[commit.title] > 0 and not commit.is_merge:
                    number = rebased
                    titles[commit.title] -= 1
                else:
                    titles.clear()
                owners[sha] = number or outer
                branches.extend((parent, number or outer) for parent in commit.parents[1:])
                sha = commit.parents[0] if commit.parents else ""
        return owners

    def _pull_of(self, commit: Commit, outer: int | None) -> int | None:
        if commit.sha in self.merged_as:
            return self.merged_as[commit.sha].number
        if merge := _MERGE_TITLE.match(commit.title):
            # With another repository's name, or an issue's number, it came in with another project's history.
            ours = not merge["name"] or self.repository.lower() in ("", merge["name"].lower())
            return int(merge["number"]) if ours and self._may_be_pull(int(merge["number"])) else None
        squash = _SQUASH_TITLE.search(commit.title)
        if not squash or not self._may_be_pull(number := int(squash["number"])):
            return None
        # Inside a pull request, a person's "(#12)" is a reference. Only GitHub's own commit is a squash.
        return number if not outer or commit.committer_email.startswith("noreply@") else None

    def _may_be_pull(self, number: int) -> bool:
        return number in self.tracker.pulls or not (self.tracker.complete or number in self.tracker.issues)

    def _rebased_titles(self, last: Commit, number: int) -> Counter[str]:
        pull = self.tracker.pulls.get(number)
        if not pull or last.is_merge or last.title not in pull.commit_titles[-1:]:
            return Counter()
        return Counter(pull.commit_titles[:-1])

    def _pull_from_git(self, number: int) -> Pull:
        """What the commits say of a pull request that the tracker does not hold."""
        last = self.members[number][-1]
        newest = next((commit for commit in reversed(self.members[number]) if not commit.is_merge), last)
        title, _, body = self._message(last, number).strip().partition("\n")
        merge = _MERGE_TITLE.match(last.title)
        return Pull(
            number,
            title.strip() or newest.title,
            body.strip(),
            self._author(newest),
            # Its opening is not recorded. The newest commit is the nearest thing to it.
            created_at=newest.committed_at,
            branch=(merge and merge["branch"]) or "",
        )

    def _message(self, commit: Commit, number: int | None = None) -> str:
        """The message without the words that name the commit's own pull request."""
        if merge := _MERGE_TITLE.match(commit.title):
            if commit.is_merge or int(merge["number"]) == number:
                return commit.message[merge.end() :]
        elif number and names_its_pull(commit, number):
            return f"{_SQUASH_TITLE.sub('', commit.title)}\n\n{commit.body}"
        return commit.message

    def _author(self, commit: Commit) -> str:
        return self.logins.get(commit.email) or author_login(commit.name, commit.email)

    def _logins(self) -> dict[str, str]:
        """Issues name people by login and commits by address. A one-author pull request ties the two."""
        votes: dict[str, Counter[str]] = defaultdict(Counter)
        for number, members in self.members.items():
            emails = {commit.email for commit in members if not commit.is_merge}
            pull = self.tracker.pulls.get(number)
            if pull and pull.author and len(emails) == 1 and not _BOT.search(pull.author):
                votes[emails.pop()][pull.author] += 1
        return {
            email: logins.most_common(1)[0][0] for email, logins in votes.items() if not _NOREPLY.match(email)
        }

    def _reverted(self) -> set[str]:
        reverted: set[str] = set()
        for commit in reversed(list(self.commits.values())):
            # A revert that was itself reverted undid nothing.
            if commit.sha not in reverted:
                reverted.update(_REVERTS.findall(commit.message))
        return reverted
