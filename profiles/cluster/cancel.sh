#!/usr/bin/env bash
# The executor runs its cancel command with no shell, so that command can have no arguments.
exec bash "$(dirname "$0")/scheduler.sh" cancel "$@"
