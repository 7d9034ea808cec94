"""A repository with one issue that a pull request plainly belongs to."""

OTHER_ISSUES = (
    ("Dark theme for the settings page", "The white background hurts at night."),
    ("Typo in the installation guide", "The second paragraph repeats a word."),
    ("Export reports as spreadsheets", "Accountants want the monthly totals as CSV."),
    ("Search ignores accents", "Looking for cafe should also find café."),
)
TITLE = "Thumbnail uploader crashes on rotated JPEG photos"
BODY = "ThumbnailUploader raises OrientationError when a JPEG photo has an EXIF rotation."


def open_issues(repo):
    """Returns the one that `open_fix` fixes."""
    for title, body in OTHER_ISSUES:
        repo.open_issue(title, body, by="carol")
    return repo.open_issue(TITLE, BODY, by="carol")


def open_fix(repo, by="bob"):
    return repo.open_pull(
        "Fix thumbnail uploader crash on rotated JPEG photos",
        "ThumbnailUploader no longer raises OrientationError for a JPEG photo with an EXIF rotation.",
        # Unlike any earlier one, or two pull requests of the same second would share their commit.
        files={"thumbnail_uploader.py": f"class ThumbnailUploader:\n    exif_rotation = {len(repo.pulls)}\n"},
        by=by,
    )
