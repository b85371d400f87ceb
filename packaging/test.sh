#!/usr/bin/env bash
# Installs what is missing, then runs the tests; on Linux, on a virtual screen.
set -euo pipefail
cd "$(dirname "$0")/.."
bash packaging/install.sh dev xvfb xauth poppler-utils weston
if command -v xvfb-run >/dev/null; then
    export QT_QPA_PLATFORM=xcb
    exec xvfb-run --auto-servernum --server-args="-screen 0 1440x900x24" .venv/bin/pytest "$@"
fi
exec .venv/bin/pytest "$@"
