import base64
import io
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracebridge.diffs import MAX_FILE_CHARACTERS
from tracebridge.errors import TracebridgeError
from tracebridge.history.clone import remote_name, repository_name
from tracebridge.history.commits import read_commits, resolve_range
from tracebridge.history.git import GitError, git
from tracebridge.history.patches import commit_files, read_patches
from tracebridge.history.remote import Remote


def files_of(clone, sha):
    return {file.path: file.text for file in dict(commit_files(clone.path, [sha]))[sha]}


@pytest.mark.parametrize(
    "name", ["a b.py", "导出/模块.py", 'say "hi".py', "tab\there.py", "new\nline.py", "x b/y.py", "-p"]
)
def test_a_path_comes_back_as_it_is(clone, name):
    added = clone.commit("Add", {name: "one\ntwo\n"})
    clone.git("mv", "--", name, f"{name}2")
    assert files_of(clone, added) == {name: "one\ntwo"}
    assert files_of(clone, clone.commit("Rename")) == {f"{name}2": ""}


def test_lines_that_look_like_headers_stay_content(clone):
    lines = [
        "++ b/other",
        "-- a/other",
        "diff --git a/x b/x",
        "commit " + "0" * 40,
        "@@ -1 +1 @@",
        "rename to x",
    ]
    assert files_of(clone, clone.commit("Add", {"notes": "\n".join(lines)})) == {"notes": "\n".join(lines)}


def test_noise_and_huge_files_do_not_drown_the_rest(clone):
    files = {
        "a.png": b"\0\1",
        "yarn.lock": "x\n",
        "big.js": "x" * 3_000_000,
        "long.txt": "a line\n" * 50_000,
        "z.py": "kept",
    }
    found = files_of(clone, clone.commit("Add", files))
    assert found.keys() == {"big.js", "long.txt", "z.py"}
    assert (found["big.js"], len(found["long.txt"]), found["z.py"]) == ("", MAX_FILE_CHARACTERS, "kept")


def test_a_repositorys_settings_start_no_program_and_change_no_diff(clone, tmp_path):
    clone.commit("Add", {".gitattributes": "* diff=own\n", "a.txt": "1\n2\n3\n"})
    sha = clone.commit("Edit", {"a.txt": "one\n2\nthree\n"})
    program = f"touch {tmp_path}/ran #"
    for key in ("diff.external", "diff.own.textconv", "core.fsmonitor", "core.pager", "gpg.program"):
        clone.git("config", key, program)
    for key, value in {"diff.noprefix": "true", "color.diff": "always", "diff.interHunkContext": "9"}.items():
        clone.git("config", key, value)
    assert files_of(clone, sha) == {"a.txt": "1\none\n3\nthree"}
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "revision", ["--output=written", "--output=written..main", "main..--all", "a\nmain", "$(x)"]
)
def test_a_revision_is_never_an_option(clone, revision):
    clone.commit("First")
    with pytest.raises(GitError, match="names no commit"):
        resolve_range(clone.path, revision)
    assert not (clone.path / "written").exists()


def test_messages_in_another_encoding_and_empty_ones_are_read(clone, tmp_path):
    (tmp_path / "message").write_bytes("修复导出".encode("gbk"))
    clone.git("-c", "i18n.commitEncoding=GBK", "commit", "--allow-empty", "-F", tmp_path / "message")
    clone.git("commit", "--allow-empty", "--allow-empty-message", "-m", "")
    assert [commit.title for commit in read_commits(clone.path, ["HEAD"]).values()] == ["修复导出", ""]


def test_a_folder_that_is_no_repository_is_named(tmp_path):
    with pytest.raises(GitError, match="not a git repository"):
        git(tmp_path, "log")


@given(st.lists(st.binary(max_size=30).map(lambda line: line.replace(b"\n", b"")), min_size=1, max_size=8))
def test_any_content_stays_in_its_file(lines):
    head = b"commit abc\n\ndiff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -0,0 +1 @@\n"
    [(sha, [file])] = read_patches(io.BytesIO(head + b"".join(b"+%s\n" % line for line in lines)))
    assert (sha, file.path, file.text) == ("abc", "f", b"\n".join(lines).decode(errors="replace"))


@pytest.mark.parametrize(
    "text",
    [
        "acme/widgets",
        "https://github.com/acme/widgets/",
        "git@github.com:acme/widgets.git",
        "ssh://git@github.com:22/acme/widgets",
        "github.com/acme/widgets",
        "git@github.com-work:acme/widgets.git",
    ],
)
def test_spellings_of_a_repository(text):
    assert repository_name(text, "https://github.com") == "acme/widgets"


@pytest.mark.parametrize(
    "text", ["widgets", "acme/..", "https://example.com/acme/widgets", "./a/b", "acme/wid gets"]
)
def test_what_is_no_repository(text):
    with pytest.raises(TracebridgeError, match="OWNER/NAME"):
        repository_name(text, "https://github.com")


def test_a_fork_follows_its_upstream(clone):
    clone.git("remote", "add", "origin", "https://github.com/dana/widgets")
    clone.git("remote", "add", "upstream", "git@github.com:acme/widgets.git")
    assert remote_name(clone.path, "https://github.com") == "acme/widgets"
    assert remote_name(clone.path, "https://git.example.com") == ""


@contextmanager
def server(redirect=None):
    """A loopback server that refuses or redirects, and the Authorization headers that it was sent."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append(self.headers["Authorization"])
            self.send_response(302 if redirect else 404)
            self.send_header("Location", f"{redirect}{self.path}")
            self.end_headers()

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as listening:
        threading.Thread(target=listening.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{listening.server_port}", seen
        listening.shutdown()


def test_the_token_follows_no_redirect_and_is_written_nowhere(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_TRACE", str(tmp_path / "arguments"))
    header = base64.b64encode(b"x-access-token:s3cret").decode()
    with (
        server() as (other, sent_on),
        server(redirect=other) as (url, sent),
        pytest.raises(GitError) as error,
    ):
        Remote(f"{url}/a/b.git", "s3cret").fetch(tmp_path / "mirror", ["main"])
    assert (sent, sent_on) == ([f"Basic {header}"], [])
    written = str(error.value) + "".join(path.read_text() for path in tmp_path.rglob("*") if path.is_file())
    assert "fetch" in written
    assert "s3cret" not in written and header not in written


def test_the_token_follows_no_rewriting_rule(tmp_path, monkeypatch):
    with server() as (other, sent_on), server() as (url, _), pytest.raises(GitError):
        monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
        monkeypatch.setenv("GIT_CONFIG_KEY_0", f"url.{other}.insteadOf")
        monkeypatch.setenv("GIT_CONFIG_VALUE_0", url)
        Remote(f"{url}/a/b.git", "s3cret").fetch(tmp_path / "mirror", ["main"])
    assert sent_on == [None]
