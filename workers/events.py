"""The webhook events that we act on. The web process drops all others unstored."""

from typing import Any

# None stands for every action.
EVENTS: dict[str, set[str] | None] = {
    "installation": None,
    "installation_repositories": None,
    "installation_target": None,
    "repository": None,
    "issues": {"opened", "edited", "closed", "reopened", "deleted", "transferred", "assigned", "unassigned"},
    "issue_comment": None,
    "push": None,
    "pull_request": {
        *("opened", "synchronize", "edited", "reopened", "closed"),
        *("ready_for_review", "converted_to_draft", "labeled", "unlabeled"),
    },
    "check_run": {"requested_action", "rerequested"},
    "check_suite": {"rerequested"},
    "merge_group": {"checks_requested"},
}


def is_wanted(event: str, payload: dict[str, Any]) -> bool:
    if event not in EVENTS:
        return False
    actions = EVENTS[event]
    return actions is None or str(payload.get("action")) in actions
