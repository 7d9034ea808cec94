"""Checks of the App on GitHub. They only read."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from itertools import islice

from bot.addresses import WEBHOOK_PATH
from bot.doctor.finding import Finding
from bot.server.startup import check_credentials
from bot.setup.manifest import can_reach, read_app_file
from tracebridge.credentials import Credentials, load_credentials
from tracebridge.errors import TracebridgeError
from tracebridge.github.app import AppApi
from tracebridge.github.errors import GitHubError, NotFound
from tracebridge.github.items import HookDelivery, Installation
from tracebridge.github.registration import webhook_url
from tracebridge.settings import Settings

# GitHub refuses the App's tokens from about a minute on.
CLOCK_TOLERANCE_SECONDS = 30
MOST_INSTALLATIONS = 1000
_LEVELS = {"read": 1, "write": 2, "admin": 3}
_APP_SETTINGS = "the App's settings on GitHub"
_SAME_SECRET = f"Make the webhook secret in {_APP_SETTINGS} the same as TRACEBRIDGE_WEBHOOK_SECRET."
_DELIVERY_FIXES = {
    401: _SAME_SECRET,
    404: f"Make the webhook URL in {_APP_SETTINGS} this instance's address, followed by {WEBHOOK_PATH}.",
    413: "Let the reverse proxy pass bodies of 25 MB.",
    503: "See that the database and the reverse proxy's route to tracebridge are up.",
}


def check_github(settings: Settings) -> Iterator[Finding]:
    try:
        credentials = load_credentials(settings)
        check_credentials(credentials)
    except TracebridgeError as error:
        yield Finding("key", "fail", "it cannot be used", str(error))
        return
    if not credentials.has_app:
        yield Finding(
            "key", "fail", "the App is not set up", "Open the link that `tracebridge serve` prints."
        )
        return
    app = AppApi(settings, credentials)
    try:
        about = app.about()
    except GitHubError as error:
        yield from _refusal(settings, app, error)
        return
    wanted = read_app_file()
    yield Finding("key", "ok", f"GitHub accepts it for {about.get('slug')} (App {credentials.app_id})")
    yield judge_clock(app.client.now, datetime.now(UTC))
    yield judge_permissions(about["permissions"], wanted["default_permissions"])
    yield judge_events(about["events"], wanted["default_events"])
    asked: dict[str, Callable[[], Finding]] = {
        "installations": lambda: judge_installations(
            list(islice(app.installations(), MOST_INSTALLATIONS)), about["permissions"], about["html_url"]
        ),
        "webhook": lambda: judge_webhook(settings, credentials, webhook_url(app)),
        "deliveries": lambda: judge_deliveries(list(app.deliveries(max_pages=1))),
    }
    for name, judge in asked.items():
        try:
            yield judge()
        except NotFound:
            yield Finding(name, "fail", "GitHub has none", f"Tick Active under Webhook in {_APP_SETTINGS}.")
        except GitHubError as error:
            yield Finding(name, "fail", str(error), "Try again in a minute.")
    yield judge_sign_in(credentials, about.get("client_id"))


def judge_clock(github: datetime, here: datetime) -> Finding:
    ahead = (here - github).total_seconds()
    if abs(ahead) <= CLOCK_TOLERANCE_SECONDS:
        return Finding("clock", "ok", "it agrees with GitHub's")
    detail = f"it is {abs(ahead):.0f} s {'ahead of' if ahead > 0 else 'behind'} GitHub's"
    return Finding("clock", "fail", detail, "Synchronise it, for example with `timedatectl set-ntp true`.")


def judge_permissions(granted: Mapping[str, str], wanted: Mapping[str, str]) -> Finding:
    if missing := _lacking(granted, wanted):
        fix = f"Grant it under Permissions & events in {_APP_SETTINGS}. Each installation must then accept."
        return Finding("permissions", "fail", f"the App lacks {missing}", fix)
    if spare := _lacking(wanted, granted):
        fix = f"Take it away under Permissions & events in {_APP_SETTINGS}."
        return Finding("permissions", "warn", f"the App does not need {spare}", fix)
    return Finding("permissions", "ok", "as in app.yml")


def judge_events(subscribed: Sequence[str], wanted: Sequence[str]) -> Finding:
    if missing := [event for event in wanted if event not in subscribed]:
        fix = f"Subscribe under Permissions & events in {_APP_SETTINGS}."
        return Finding("events", "fail", f"the App does not get {', '.join(missing)}", fix)
    return Finding("events", "ok", "as in app.yml")


def judge_installations(found: Sequence[Installation], asked: Mapping[str, str], app_url: str) -> Finding:
    if not found:
        return Finding("installations", "fail", "there is none", f"Install it: {app_url}/installations/new")
    if behind := [each for each in found if _lacking(each.permissions, asked)]:
        detail = f"{_accounts(behind)} has not accepted {_lacking(behind[0].permissions, asked)}"
        fix = "An owner of that account accepts the request under Settings, GitHub Apps."
        return Finding("installations", "fail", detail, fix)
    if suspended := [each for each in found if each.suspended]:
        fix = "An owner of that account unsuspends it under Settings, GitHub Apps."
        return Finding("installations", "warn", f"{_accounts(suspended)} has suspended the App", fix)
    return Finding("installations", "ok", _accounts(found))


def judge_webhook(settings: Settings, credentials: Credentials, url: str) -> Finding:
    if not credentials.webhook_secret:
        return Finding("webhook", "fail", "no secret is set, so every delivery is refused", _SAME_SECRET)
    if not url.endswith(WEBHOOK_PATH) or not can_reach(settings.web_url, url):
        return Finding("webhook", "fail", f"GitHub delivers to {url or 'nowhere'}", _DELIVERY_FIXES[404])
    if settings.public_url and url != settings.public_url + WEBHOOK_PATH:
        fix = f"Unless that leads here too, make it {settings.public_url}{WEBHOOK_PATH} in {_APP_SETTINGS}."
        return Finding("webhook", "warn", f"GitHub delivers to {url}", fix)
    return Finding("webhook", "ok", f"GitHub delivers to {url}")


def judge_deliveries(newest_first: Sequence[HookDelivery]) -> Finding:
    # GitHub pings a new App before anyone can have its secret.
    attempts = [each for each in newest_first if each.event != "ping" or each.succeeded]
    if not attempts:
        return Finding("deliveries", "skip", "GitHub has sent none in the last days")
    arrived = {each.guid for each in attempts if each.succeeded}
    lost = {each.guid: each.status_code for each in reversed(attempts) if each.guid not in arrived}
    if not lost:
        return Finding("deliveries", "ok", f"the latest {len(arrived)} arrived")
    status = Counter(lost.values()).most_common(1)[0][0] if attempts[0].succeeded else attempts[0].status_code
    detail = f"{len(lost)} of the latest {len(lost) + len(arrived)} failed, with {status or 'no answer'}"
    if attempts[0].succeeded:
        return Finding(
            "deliveries", "warn", detail, "The newest arrived, and the catch-up recovers the rest."
        )
    fix = "See that tracebridge and its reverse proxy or tunnel are running, and that GitHub can reach them."
    return Finding("deliveries", "fail", detail, _DELIVERY_FIXES.get(status, fix))


def judge_sign_in(credentials: Credentials, client_id: str | None) -> Finding:
    fix = f"Set TRACEBRIDGE_CLIENT_ID and TRACEBRIDGE_CLIENT_SECRET from {_APP_SETTINGS}."
    if not credentials.client_id or not credentials.client_secret:
        return Finding("sign-in", "warn", "nobody can sign in to the dashboard", fix)
    if client_id and client_id != credentials.client_id:
        return Finding("sign-in", "fail", "the client id is not this App's", fix)
    return Finding("sign-in", "ok", "the client id and secret are set")


def _refusal(settings: Settings, app: AppApi, error: GitHubError) -> Iterator[Finding]:
    clock = judge_clock(app.client.now, datetime.now(UTC))
    if error.status != 401:
        fix = (
            f"See that this machine reaches {settings.github_api_url}, or correct TRACEBRIDGE_GITHUB_API_URL."
        )
    elif clock.status == "fail":
        fix = "Mend the clock first."
    else:
        fix = f"Check TRACEBRIDGE_APP_ID, or generate a new private key in {_APP_SETTINGS}."
    yield Finding("key", "fail", str(error), fix)
    # Without an answer there is no time to compare with.
    if error.status:
        yield clock


def _lacking(granted: Mapping[str, str], wanted: Mapping[str, str]) -> str:
    return ", ".join(
        f"{name}: {level}"
        for name, level in wanted.items()
        if _LEVELS.get(granted.get(name, ""), 0) < _LEVELS.get(level, 1)
    )


def _accounts(installations: Sequence[Installation]) -> str:
    names = ", ".join(each.account for each in installations[:5])
    return f"{names} and {len(installations) - 5} more" if installations[5:] else names
