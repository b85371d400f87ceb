#!/usr/bin/env bash
# Installs what is missing, then opens the window on the given files or on the simulated sample.
set -euo pipefail
here="$(dirname "$0")"
bash "$here/install.sh"
exec "$here/../.venv/bin/sofcview" "${@:---sample}"
