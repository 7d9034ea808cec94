"""The library: finds the issue that a commit or pull request belongs to."""
