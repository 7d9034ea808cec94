#!/bin/sh
# Runs a command, such as doctor or backup, as the units' user and with their settings. It needs root.
set -ae
. /etc/tracebridge.env
exec runuser --user tracebridge -- /opt/tracebridge/bin/tracebridge "$@"
