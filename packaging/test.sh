#!/usr/bin/env bash
# Installs what is missing, then runs the tests; on Linux, on a virtual screen.
set -euo pipefail
cd "$(dirname "$0")/.."
bash packaging/install.sh dev xvfb xauth poppler-utils weston
# Where Python keeps no bytecode, each child process of a test would compile it again.
.venv/bin/python -m compileall -q sofcview
# Many tests use one core, so the whole suite runs on two workers.
[ $# -gt 0 ] || set -- --numprocesses=2
if command -v xvfb-run >/dev/null; then
    export QT_QPA_PLATFORM=xcb
    exec xvfb-run --auto-servernum --server-args="-screen 0 1440x900x24" .venv/bin/pytest "$@"
fi
exec .venv/bin/pytest "$@"
