"""A repository, and what people do in it."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from bot.demo.sandbox import git, markdown, payloads
from bot.demo.sandbox.checks import CheckRun
from bot.demo.sandbox.git import Commit, Files
from bot.demo.sandbox.issues import Comment, Issue, IssueEvent
from bot.demo.sandbox.pulls import Pull
from bot.demo.sandbox.world import Backlink, Json, World, action

if TYPE_CHECKING:
    from bot.demo.sandbox.installations import Installation


class Repository:
    def __init__(self, github: World, full_name: str, private: bool, upstream: "Repository | None" = None):
        self.github, self.private, self.upstream = github, private, upstream
        self.id = github.next_id()
        self.created_at = self.pushed_at = github.clock.now()
        self.default_branch = "main"
        self.archived = False
        self.installation: Installation | None = None
        self.roles: dict[str, str] = {}
        self.branches: dict[str, Commit] = {}
        self.tags: dict[str, Commit] = {}
        # Forks share their objects, as on GitHub.
        self.commits: dict[str, Commit] = upstream.commits if upstream else {}
        self.issues: dict[int, Issue] = {}
        self.pulls: dict[int, Pull] = {}
        # Issues that were deleted, or transferred and what they became.
        self.departed: dict[int, Issue | None] = {}
        self.comments: dict[int, Comment] = {}
        self.events: list[IssueEvent] = []
        self.check_runs: list[CheckRun] = []
        self._last_number = 0
        self._pushed: set[Commit] = set()
        github.repositories[self.id] = self
        self._take_name(*full_name.split("/"))

    def __repr__(self) -> str:
        return f"<Repository {self.full_name}>"

    @property
    def full_name(self) -> str:
        return f"{self.owner}/{self.name}"

    @property
    def html_url(self) -> str:
        return f"{self.github.web_url}/{self.full_name}"

    @property
    def clone_url(self) -> str:
        return f"{self.html_url}.git"

    def item(self, number: int) -> Issue | None:
        return self.issues.get(number) or self.pulls.get(number)

    def open_pulls(self) -> list[Pull]:
        return [pull for pull in self.pulls.values() if not pull.closed_at]

    def checks_on(self, commit: Commit) -> list[CheckRun]:
        return [run for run in self.check_runs if run.commit is commit]

    def refs(self) -> dict[str, Commit]:
        return (
            {f"refs/heads/{name}": commit for name, commit in self.branches.items()}
            | {f"refs/tags/{name}": commit for name, commit in self.tags.items()}
            | {f"refs/pull/{number}/head": pull.head for number, pull in self.pulls.items()}
        )

    def resolve(self, ref: str) -> Commit | None:
        name = self.default_branch if ref == "HEAD" else ref.removeprefix("refs/")
        found = self.commits.get(name) or self.branches.get(name) or self.tags.get(name)
        return found or self.refs().get(f"refs/{name}")

    def take_number(self, number: int | None) -> int:
        if number and (self.item(number) or number in self.departed):
            raise ValueError(f"{self.full_name}#{number} exists")
        self._last_number = max(self._last_number, number) if number else self._last_number + 1
        return number or self._last_number

    @action
    def open_issue(
        self,
        title: str,
        body: str | None = "",
        by: str | None = "carol",
        labels: Sequence[str] = (),
        assignees: Sequence[str] = (),
        number: int | None = None,
    ) -> Issue:
        issue = Issue(self, self.take_number(number), title, body, by)
        self.issues[issue.number] = issue
        issue.opened(labels, assignees)
        return issue

    @action
    def open_pull(
        self,
        title: str,
        body: str | None = "",
        files: Files | None = None,
        by: str | None = "bob",
        *,
        branch: str | None = None,
        base: str | None = None,
        message: str | None = None,
        fork: bool = False,
        draft: bool = False,
        labels: Sequence[str] = (),
        number: int | None = None,
    ) -> Pull:
        """Pushes `files` to the branch first, unless the branch exists and there are none."""
        pull = Pull(self, self.take_number(number), title, body, by)
        pull.head_repo = source = self.fork(by or "ghost") if fork else self
        pull.branch = f"patch-{pull.id}" if branch is None else branch
        pull.base, pull.draft = base or self.default_branch, draft
        pull.base_commit = self.branches[pull.base]
        if files is not None or pull.branch not in source.branches:
            parent = source.branches.get(pull.branch, pull.base_commit)
            source.move(
                pull.branch, self.commit(title if message is None else message, files or {}, parent, by), by
            )
        pull.head = source.branches[pull.branch]
        self.pulls[pull.number] = pull
        pull.opened(labels)
        return pull

    @action
    def fork(self, by: str) -> "Repository":
        fork = self.github.names.get(f"{by}/{self.name}".lower())
        if not fork or fork.upstream is not self:
            fork = Repository(
                self.github, f"{by}/{self.name}{f'-{self.id}' if fork else ''}", self.private, self
            )
            fork.grant(by, "admin")
        return fork

    @action
    def commit(
        self,
        message: str,
        files: Files,
        parent: Commit | None = None,
        by: str | None = "bob",
        merging: Commit | None = None,
    ) -> Commit:
        """A commit that no ref holds yet, on `parent` or else on the default branch."""
        parent = parent or self.branches.get(self.default_branch)
        tree = (parent.tree if parent else git.EMPTY).changed(files)
        commit = Commit(
            tree, [each for each in (parent, merging) if each], message, by, self.github.clock.now()
        )
        return self.commits.setdefault(commit.sha, commit)

    @action
    def push(self, message: str, files: Files, branch: str | None = None, by: str | None = "bob") -> Commit:
        branch = branch or self.default_branch
        commit = self.commit(message, files, self.branches.get(branch), by)
        self.move(branch, commit, by)
        return commit

    @action
    def move(self, branch: str, head: Commit, by: str | None = "bob") -> None:
        """Push `head` to the branch, by force if need be."""
        before = self.branches.get(branch)
        start = before or (self.upstream or self).branches.get(self.default_branch)
        commits = git.between([start] if start else [], head)
        self.branches[branch], self.pushed_at = head, self.github.clock.now()
        self._announce_push(f"refs/heads/{branch}", before, head, commits, by)
        self.announce_suite("requested", head, by)
        for pull in (self.upstream or self).open_pulls():
            if pull.head_repo is self and pull.branch == branch:
                pull.synchronize(head, by)
        for commit in commits:
            self.note_text(commit, commit.message, commit.author, is_markdown=False)
            for issue in self.closed_by(commit.message, is_markdown=False):
                if branch == self.default_branch and not issue.closed_at:
                    issue.close(by=by, commit=commit.sha)

    @action
    def tag(self, name: str, commit: Commit | None = None, by: str = "alice") -> None:
        self.tags[name] = commit or self.branches[self.default_branch]
        self._announce_push(f"refs/tags/{name}", None, self.tags[name], [], by)

    @action
    def delete_branch(self, branch: str, by: str = "alice") -> None:
        self._announce_push(f"refs/heads/{branch}", self.branches.pop(branch), None, [], by)

    def grant(self, login: str, role: str) -> None:
        self.roles[login] = role

    @action
    def rename(self, name: str) -> None:
        changes = {"repository": {"name": {"from": self.name}}}
        self._take_name(self.owner, name)
        self._announce("renamed", changes=changes)

    @action
    def transfer(self, owner: str) -> None:
        """Only the new owner's installation hears of it, if there is one."""
        changes = {"owner": {"from": {"organization": payloads.user(self.github, self.owner)}}}
        self._take_name(owner, self.name)
        self.installation = self.github.installation_on(owner)
        self._announce("transferred", changes=changes)

    @action
    def archive(self) -> None:
        self.archived = True
        self._announce("archived")

    @action
    def unarchive(self) -> None:
        self.archived = False
        self._announce("unarchived")

    @action
    def make_private(self) -> None:
        self.private = True
        self._announce("privatized")

    @action
    def make_public(self) -> None:
        self.private = False
        self._announce("publicized")

    @action
    def set_default_branch(self, branch: str) -> None:
        before, self.default_branch = self.default_branch, branch
        self._announce("edited", changes={"default_branch": {"from": before}})

    @action
    def delete(self) -> None:
        self._announce("deleted")
        self.installation = None
        del self.github.repositories[self.id]
        self.github.names = {name: repo for name, repo in self.github.names.items() if repo is not self}

    def closed_by(self, text: str | None, is_markdown: bool = True) -> list[Issue]:
        references = markdown.effects(text, self.github.web_url, is_markdown).references
        targets = (self._target(reference) for reference in references if reference.closes)
        return [target for target in targets if target and not target.is_pull]

    def note_text(
        self,
        source: Issue | Commit,
        text: str,
        by: str | None,
        before: str | None = "",
        is_markdown: bool = True,
    ) -> None:
        """Make the backlinks and pings that writing `text` over `before` causes."""
        new, old = (markdown.effects(each, self.github.web_url, is_markdown) for each in (text, before))
        for reference in new.references:
            if (
                (target := self._target(reference))
                and target is not source
                and reference not in old.references
            ):
                self.github.cross_references.setdefault(
                    (source, target), Backlink(by, self.github.clock.now())
                )
        if self.github.app_of(by):
            self.github.pings += [login for login in new.mentions if login not in old.mentions]

    def emit(self, name: str, by: str | None, fields: Callable[[], Json]) -> None:
        installation = self.installation
        if not installation or installation.suspended_at:
            return
        by_permission = name.startswith("check_") and installation.permissions.get("checks") == "write"
        if by_permission or name in self.github.app.events:
            self.github.emit(name, installation, payloads.envelope(self, installation, by) | fields())

    def announce_suite(self, what: str, head: Commit, by: str | None) -> None:
        self.emit(
            "check_suite", by, lambda: {"action": what, "check_suite": payloads.check_suite(self, head)}
        )

    def _announce(self, what: str, **fields: object) -> None:
        self.emit("repository", "alice", lambda: {"action": what, **fields})

    def _announce_push(
        self, ref: str, before: Commit | None, after: Commit | None, commits: list[Commit], by: str | None
    ) -> None:
        self.emit("push", by, lambda: payloads.push(self, ref, before, after, commits, self._pushed, by))
        self._pushed.update(commits)

    def _target(self, reference: markdown.Reference) -> Issue | None:
        repo = self.github.names.get(reference.repository.lower()) if reference.repository else self
        return repo.item(reference.number) if repo else None

    def _take_name(self, owner: str, name: str) -> None:
        self.owner, self.name = owner, name
        self.github.names[self.full_name.lower()] = self
