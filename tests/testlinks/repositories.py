from tracebridge.history.git import git


def commit(root):
    """Commit all that the folder holds, and return the SHA."""
    git(root, "init", "--quiet")
    git(root, "add", "--all", "--force")
    identity = {
        f"GIT_{who}_{what}": "test@example.com"
        for who in ("AUTHOR", "COMMITTER")
        for what in ("NAME", "EMAIL")
    }
    git(root, "commit", "--quiet", "--no-gpg-sign", "--no-verify", "--message=Work", environment=identity)
    return git(root, "rev-parse", "HEAD")
