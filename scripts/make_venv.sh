#!/bin/sh
# Leaves a .venv whose Python is new enough: that of the first argument, or else the first on PATH.
set -eu

is_new_enough() { "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; }
fail() { echo "Error: wirearena needs Python 3.11 or later, and $1. Install one, and run: make PYTHON=python3.12" >&2; exit 2; }

python=${1:-}
if [ -n "$python" ]; then
    is_new_enough "$python" || fail "$python is $("$python" --version 2>/dev/null || echo 'not found')"
fi
if is_new_enough .venv/bin/python; then
    [ -n "$python" ] && [ "$("$python" --version)" != "$(.venv/bin/python --version)" ] || exit 0
fi
for each in python3 python3.13 python3.12 python3.11 python3.14 python3.15; do
    if [ -z "$python" ] && is_new_enough "$each"; then python=$each; fi
done
[ -n "$python" ] || fail "python3 is $(python3 --version 2>/dev/null || echo 'not found')"
"$python" -m venv --clear .venv
