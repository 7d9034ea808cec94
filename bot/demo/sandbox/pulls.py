"""Pull requests. They share the issues' numbers, comments and events."""

from datetime import datetime
from typing import TYPE_CHECKING, Literal

from bot.demo.sandbox import git, payloads
from bot.demo.sandbox.checks import CheckRun
from bot.demo.sandbox.clock import stamp
from bot.demo.sandbox.git import Commit, FileChange, Files
from bot.demo.sandbox.issues import Issue
from bot.demo.sandbox.world import action

if TYPE_CHECKING:
    from bot.demo.sandbox.repository import Repository

MOST_SIDEBAR_LINKS = 10


class Pull(Issue):
    is_pull = True

    head_repo: "Repository | None"
    branch: str
    head: Commit
    base: str
    base_commit: Commit
    draft = False
    merged_at: datetime | None = None
    merged_by: str | None = None
    # The commits that merging put on the base branch.
    landed: tuple[Commit, ...] = ()
    sidebar: tuple[Issue, ...] = ()

    @property
    def is_fork(self) -> bool:
        return self.head_repo is not self.repo

    @property
    def commits(self) -> list[Commit]:
        return git.between([self.base_commit], self.head)

    @property
    def changes(self) -> list[FileChange]:
        return git.changes_since(self.base_commit, self.head)

    @property
    def closing_issues(self) -> list[Issue]:
        """Keywords count in the description alone, and only towards the default branch."""
        written = self.repo.closed_by(self.body) if self.base == self.repo.default_branch else []
        return [
            issue for issue in dict.fromkeys([*written, *self.sidebar]) if issue.number in issue.repo.issues
        ]

    @property
    def check_runs(self) -> list[CheckRun]:
        return self.repo.checks_on(self.head)

    @property
    def check(self) -> CheckRun | None:
        runs = self.check_runs
        if len(runs) > 1:
            raise LookupError(f"{self} has several check runs on its head: {runs}")
        return runs[0] if runs else None

    @action
    def push(self, message: str, files: Files, by: str | None = None) -> Commit:
        return self._push_onto(self.head, message, files, by)

    @action
    def force_push(self, message: str, files: Files, by: str | None = None) -> Commit:
        return self._push_onto(self.repo.branches[self.base], message, files, by)

    def synchronize(self, head: Commit, by: str | None) -> None:
        before, self.head, self.base_commit = self.head, head, self.repo.branches[self.base]
        self.announce("synchronize", by, before=before.sha, after=head.sha)

    @action
    def ready(self, by: str | None = None) -> None:
        self.draft = False
        self.announce("ready_for_review", by or self.author)

    @action
    def to_draft(self, by: str | None = None) -> None:
        self.draft = True
        self.announce("converted_to_draft", by or self.author)

    @action
    def retarget(self, base: str, by: str | None = None) -> None:
        changes = {"base": {"ref": {"from": self.base}, "sha": {"from": self.base_commit.sha}}}
        self.base, self.base_commit = base, self.repo.branches[base]
        self.announce("edited", by or self.author, changes=changes)

    @action
    def delete_fork(self) -> None:
        self.head_repo = None

    @action
    def link(self, issue: Issue, by: str | None = "alice") -> None:
        """Link in the sidebar. No webhook tells of it, and the events do not name the other end."""
        if len(self.sidebar) == MOST_SIDEBAR_LINKS:
            raise ValueError(f"The sidebar takes at most {MOST_SIDEBAR_LINKS} links")
        self.sidebar += (issue,)
        self.record("connected", by)
        issue.record("connected", by)

    @action
    def unlink(self, issue: Issue, by: str | None = "alice") -> None:
        self.sidebar = tuple(linked for linked in self.sidebar if linked is not issue)
        self.record("disconnected", by)
        issue.record("disconnected", by)

    @action
    def merge(self, method: Literal["merge", "squash", "rebase"] = "merge", by: str = "alice") -> Commit:
        self.base_commit = tip = self.repo.branches[self.base]
        if method == "rebase":
            for commit in self.commits:
                tip = self.repo.commit(commit.message, git.contents(commit.changes), tip, commit.author)
        elif method == "squash":
            tip = self.repo.commit(
                f"{self.title} (#{self.number})", git.contents(self.changes), tip, self.author
            )
        else:
            tip = self._merge_commit(by)
        self.landed = tuple(git.between([self.base_commit], tip))
        self.merged_at, self.merged_by = self.github.clock.now(), by
        self.record("merged", by, tip.sha)
        self.close(by=by)
        self.repo.move(self.base, tip, by)
        for issue in self.closing_issues:
            if not issue.closed_at and self.base == self.repo.default_branch:
                issue.close(by=by)
        return tip

    @action
    def enqueue(self, by: str = "alice") -> Commit:
        """Enter the merge queue, whose checks run on a commit of their own."""
        base, head = self.repo.branches[self.base], self._merge_commit(by)
        branch = f"gh-readonly-queue/{self.base}/pr-{self.number}-{base.sha}"
        self.repo.move(branch, head, "github-merge-queue[bot]")
        group = {
            "head_sha": head.sha,
            "head_ref": f"refs/heads/{branch}",
            "base_sha": base.sha,
            "base_ref": f"refs/heads/{self.base}",
            "head_commit": payloads.pushed_commit(self.repo, head, True) | {"timestamp": stamp(head.moment)},
        }
        self.repo.emit("merge_group", by, lambda: {"action": "checks_requested", "merge_group": group})
        return head

    def announce(self, what: str, by: str | None, **fields: object) -> None:
        self.updated_at = self.github.clock.now()
        self.repo.emit(
            "pull_request",
            by,
            lambda: {"action": what, "number": self.number, "pull_request": payloads.pull(self), **fields},
        )

    def _merge_commit(self, by: str) -> Commit:
        owner = (self.head_repo or self.repo).owner
        message = f"Merge pull request #{self.number} from {owner}/{self.branch}\n\n{self.title}"
        return self.repo.commit(
            message, git.contents(self.changes), self.repo.branches[self.base], by, self.head
        )

    def _push_onto(self, parent: Commit, message: str, files: Files, by: str | None) -> Commit:
        if not self.head_repo:
            raise LookupError(f"The fork of {self} is deleted")
        commit = self.repo.commit(message, files, parent, by or self.author)
        self.head_repo.move(self.branch, commit, by or self.author)
        return commit
