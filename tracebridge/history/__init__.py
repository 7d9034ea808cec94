"""A repository's past, read from git, from exported issue files or from GitHub."""
