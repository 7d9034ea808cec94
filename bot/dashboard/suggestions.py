"""The suggestions that the App made on GitHub, and how they fared."""

from flask import render_template, request
from flask.typing import ResponseReturnValue

from bot.dashboard import inputs, pairs
from bot.dashboard.access import Visit
from bot.dashboard.paging import query_page
from tracebridge.config import Config
from tracebridge.ranking.methods import gives_probability
from tracebridge.store import listings
from tracebridge.store.listings import Outcome

OUTCOMES: dict[Outcome, str] = {
    "written": "Linked by people",
    "confirmed": "Confirmed in review",
    "rejected": "Rejected",
    "other": "Another issue linked",
    "waiting": "Waiting",
    "unanswered": "Never answered",
}


def suggestions(visit: Visit) -> ResponseReturnValue:
    confident, outcome = "weaker" not in request.args, inputs.text("outcome")
    which = visit.repository.id, visit.readable, confident
    with visit.database.read() as connection:
        counts = listings.outcomes(connection, *which)
        page = query_page(connection, listings.suggestions_made(*which, outcome))
        described = pairs.describe(connection, visit, page.rows)
    right = counts.get("written", 0) + counts.get("confirmed", 0)
    return render_template(
        "suggestions.html",
        visit=visit,
        confident=confident,
        outcome=outcome,
        outcomes=OUTCOMES,
        counts=counts,
        right=right,
        answered=right + counts.get("rejected", 0) + counts.get("other", 0),
        page=page,
        pairs=described,
        is_probability=gives_probability(Config.model_validate(visit.repository.config).method),
    )
