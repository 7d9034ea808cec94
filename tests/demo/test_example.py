"""The made-up repository is what the demo says it is."""

import pytest

from bot.demo import example
from tracebridge import config
from tracebridge.text.tokens import terms


@pytest.fixture
def shop(github):
    return example.build(github, settle=lambda: None)


def test_no_proposal_shares_a_word_with_its_issue(shop):
    aimed = [proposal for proposal in example.proposals() if proposal.meant_for]
    assert len(aimed) == 4
    for proposal in aimed:
        pull, issue = proposal.open_pull(shop), shop.issues[proposal.meant_for]
        diff = [text for change in pull.changes for text in (change.path, *change.patch)]
        written = [issue.title, issue.body, *(comment.body for comment in issue.comments)]
        assert issue.state == "open"
        assert not set(terms(" ".join([pull.title, pull.body, *diff]))) & set(terms(" ".join(written)))
    assert shop.branches["main"].tree.find(config.PATH) is None, "so the repository has no glossary"


def test_each_change_changes_the_files_that_it_names(shop):
    for proposal in example.proposals():
        assert {change.path for change in proposal.open_pull(shop).changes} == {
            *proposal.add,
            *proposal.replace,
        }
    assert all(pull.changes for pull in shop.pulls.values())
