"""The one adapter to GitHub. It returns our own records."""
