"""`tracebridge doctor`."""

import click

_COLOURS = {"ok": "green", "warn": "yellow", "fail": "red", "skip": None}


@click.command("doctor")
def command() -> None:
    """Check the installation and name each fix.

    Run it with the same settings and as the same user as the server. It changes nothing on GitHub, and exits
    with status 1 if a check fails.
    """
    from bot.doctor import github, local
    from tracebridge.errors import TracebridgeError
    from tracebridge.output.terminal import one_line
    from tracebridge.settings import load_settings

    settings = load_settings()
    checks = (
        local.check_settings,
        local.check_folder,
        github.check_github,
        local.check_database,
        local.check_redis,
        local.check_text,
    )
    failures = 0
    for name, status, detail, fix in (finding for check in checks for finding in check(settings)):
        click.echo(f"{click.style(f'{status:<4}', _COLOURS[status])}  {name:<13}  {one_line(detail)}")
        if fix:
            click.echo(f"{'':<21}Fix: {one_line(fix)}")
        failures += status == "fail"
    if failures:
        raise TracebridgeError(f"{failures} {'check' if failures == 1 else 'checks'} failed.")
