"""A made-up repository, and a change that plainly belongs to its first issue."""

from tracebridge.config import PATH

ISSUE = (
    "Coupon discount is applied twice in checkout total",
    "`apply_coupon` in shop/checkout.py subtracts the coupon discount twice, so the checkout total is wrong.",
)
OTHERS = [
    ("Dark mode for the settings page", "The settings page is too bright at night."),
    ("Export orders as a spreadsheet", "Accountants want a monthly file of all orders."),
    ("Login fails with a long password", "Passwords over 72 bytes are rejected by the hasher."),
    ("图片上传失败", "上传大于 5 MB 的商品图片时超时。"),
]
FIX = "Stop applying the coupon discount twice in checkout total"
FIX_BODY = "`apply_coupon` subtracted the coupon discount twice."
FIX_FILES = {"shop/checkout.py": "def apply_coupon(total, coupon):\n    return total - coupon.discount\n"}


def open_shop(github, name="acme/shop", **options):
    repo = github.create_repository(name, **options)
    for title, body in [ISSUE, *OTHERS]:
        repo.open_issue(title, body, by="bob" if title == ISSUE[0] else "carol")
    return repo


def open_fix(repo, body=FIX_BODY, **options):
    return repo.open_pull(FIX, body, **{"files": FIX_FILES, "by": "bob", **options})


def configure(app, repo, text):
    repo.push("Configure tracebridge", {PATH: text}, by="alice")
    app.settle()


def comment_of(pull):
    """The text of our one comment, or None."""
    assert len(pull.bot_comments) <= 1
    return pull.bot_comments[0].body if pull.bot_comments else None
