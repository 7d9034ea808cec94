"""A small stateful stand-in for GitHub on loopback, for the demo and the tests.

The product reaches it over HTTP as it would GitHub. It shares no logic with the product, so that a
mistake in one does not hide in the other.
"""

from bot.demo.sandbox.checks import CheckRun
from bot.demo.sandbox.git import Commit
from bot.demo.sandbox.installations import Installation
from bot.demo.sandbox.issues import Comment, Issue
from bot.demo.sandbox.pulls import Pull
from bot.demo.sandbox.repository import Repository
from bot.demo.sandbox.server import Sandbox

__all__ = ["CheckRun", "Comment", "Commit", "Installation", "Issue", "Pull", "Repository", "Sandbox"]
