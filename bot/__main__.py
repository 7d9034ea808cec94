"""`python -m bot` is the `tracebridge` command, for starting children in the same interpreter."""

from bot.cli.main import main

main(prog_name="tracebridge")
