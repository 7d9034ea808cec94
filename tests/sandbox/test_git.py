"""Git itself is the judge of the sandbox's objects and history."""

import os
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.demo.sandbox import git
from bot.demo.sandbox.clock import Clock
from tests.sandbox.clients import installation_token


def run_git(*arguments, folder=None):
    environment = {"PATH": os.environ["PATH"], "GIT_TERMINAL_PROMPT": "0"}
    return subprocess.check_output(["git", *arguments], cwd=folder, env=environment, text=True).strip()


@pytest.mark.parametrize("protocol", [0, 2])
def test_a_clone_has_the_same_shas_files_and_pull_refs(repo, tmp_path, protocol):
    repo.push("Add", {"a/b/字.py": "x\n", "a.b": "y\n", "a0": b"\0"})
    pull = repo.open_pull("Fix", files={"a/c.py": "z\n"}, fork=True)
    run_git("-c", f"protocol.version={protocol}", "clone", "-q", repo.clone_url, tmp_path)
    assert (tmp_path / "a/b/字.py").read_text() == "x\n"

    tip = pull.merge()
    run_git("fetch", "-q", "origin", "main", "refs/pull/1/head:refs/heads/pull", folder=tmp_path)
    assert run_git("rev-parse", "origin/main", "pull", folder=tmp_path).split() == [tip.sha, pull.head.sha]
    run_git("fsck", "--strict", folder=tmp_path)


def test_a_private_repository_needs_a_token_that_covers_it(github, repo):
    repo.make_private()

    def head(token):
        return run_git("ls-remote", repo.clone_url.replace("//", f"//x-access-token:{token}@"), "HEAD")

    assert head(installation_token(repo)).startswith(repo.branches["main"].sha)
    for token in ("wrong", github.token("stranger")):
        with pytest.raises(subprocess.CalledProcessError):
            head(token)


@given(st.lists(st.lists(st.integers(0, 99), max_size=2), min_size=1, max_size=12), st.data())
def test_between_is_a_difference_of_ancestors(parent_choices, data):
    commits, ancestors = [], {}
    for number, choices in enumerate(parent_choices):
        parents = [commits[choice % number] for choice in choices if number]
        commits.append(commit := git.Commit(git.EMPTY, parents, str(number), "bob", Clock().now()))
        ancestors[commit] = {commit}.union(*(ancestors[parent] for parent in parents))
    base, head = data.draw(st.sampled_from(commits)), data.draw(st.sampled_from(commits))
    assert git.between([base], head) == [
        each for each in commits if each in ancestors[head] - ancestors[base]
    ]
    shared = ancestors[base] & ancestors[head]
    assert git.merge_base(base, head) is max(shared, key=commits.index, default=None)
