import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracebridge.commands import UNKNOWN, Command, button_identifier, parse_button, parse_commands, with_link
from tracebridge.references import Reference, find_references


@pytest.mark.parametrize(
    ("comment", "commands"),
    [
        ("/tracebridge link 12", [Command("link", 12)]),
        ("Yes!\r\n  /TraceBridge  Close #12.\r\nThanks", [Command("close", 12)]),
        ("／ｔｒａｃｅｂｒｉｄｇｅ　ｌｉｎｋ　＃１２", [Command("link", 12)]),
        ("/tracebridge dismiss 1, 2", [Command("dismiss", 1), Command("dismiss", 2)]),
        ("/tracebridge dismiss\n/tracebridge recheck", [Command("dismiss"), Command("recheck")]),
        ("/tracebridge link Acme/Tracker#3", [Command("link", 3, "acme/tracker")]),
        ("/tracebridge", [Command(UNKNOWN)]),
        ("/tracebridge link", [Command(UNKNOWN)]),
        ("/tracebridge close 12 maybe", [Command(UNKNOWN)]),
        ("> /tracebridge link 12", []),
        ("```\n/tracebridge link 12\n```", []),
        ("<!--\n/tracebridge link 12\n-->", []),
        ("Type `/tracebridge link 12`, or /tracebridge dismiss", []),
        ("/tracebridges link 12", []),
    ],
)
def test_commands(comment, commands):
    assert parse_commands(comment) == commands


@given(st.text())
def test_whatever_follows_the_name_is_a_command_or_unknown(rest):
    assert {one.verb for one in parse_commands(f"/tracebridge {rest}")} <= {
        UNKNOWN,
        "link",
        "close",
        "dismiss",
        "recheck",
    }


@given(
    st.sampled_from(["link", "close", "dismiss"]),
    st.integers(1, 9_999_999),
    st.just("") | st.integers(1, 10**10 - 1),
)
def test_a_button_fits_and_comes_back(verb, number, repository):
    identifier = button_identifier(Command(verb, number, repository))
    assert len(identifier) <= 20
    assert parse_button(identifier) == Command(verb, number, repository)


@given(
    st.lists(st.sampled_from(["text", "\n", "\r\n", "```", "<!--", "<pre>", "    ", "#7", "`"])).map("".join)
)
def test_a_link_always_takes_effect_and_changes_nothing_else(description):
    wanted = Reference(7, closes=True)
    linked = with_link(description, wanted, "acme/shop", "github.com")
    assert wanted in find_references(linked)
    assert description in linked
    assert linked.replace("Closes #7", "").split() == description.split()
    assert with_link(linked, Reference(7), "acme/shop", "github.com") == linked
