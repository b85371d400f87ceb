#!/usr/bin/env bash
# Installs sofcview into .venv, after the system libraries that it needs on Debian or Ubuntu.
# Usage: install.sh [EXTRAS [DEBIAN_PACKAGE...]]
set -euo pipefail
cd "$(dirname "$0")/.."
extras="${1:-}"

if command -v apt-get >/dev/null; then
    packages=(
        python3-venv fonts-dejavu-core libfontconfig1 libdbus-1-3 libglib2.0-0
        libgl1 libegl1 libgl1-mesa-dri libglx-mesa0
        libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0
        libxcb-image0 libxcb-render-util0 libxcb-xinerama0 "${@:2}"
    )
    # A dry run needs no password, and tells whether anything is missing.
    if ! plan=$(apt-get install --simulate --no-upgrade --no-install-recommends "${packages[@]}" 2>&1) ||
        grep -q '^Inst' <<<"$plan"; then
        as_root=(env DEBIAN_FRONTEND=noninteractive)
        [ "$(id -u)" = 0 ] || as_root=(sudo "${as_root[@]}")
        "${as_root[@]}" apt-get update -qq
        "${as_root[@]}" apt-get install -y -qq --no-upgrade --no-install-recommends "${packages[@]}"
    fi
fi

if ! python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
    echo "sofcview needs Python 3.11 or newer as python3." >&2
    exit 1
fi
[ -x .venv/bin/pip ] || python3 -m venv .venv
# Once installed, starting again needs no network.
stamp=".venv/installed-$extras"
if ! cmp -s pyproject.toml "$stamp"; then
    echo "Installing sofcview into $PWD/.venv; this takes a few minutes."
    .venv/bin/pip install --quiet --editable ".${extras:+[$extras]}"
    cp pyproject.toml "$stamp"
fi

# Numba dates a kernel by its own file alone, and would miss an update to one that it calls.
stamp=.venv/compiled
kernel_files=($(grep -rlE '^@(njit|kernel|inlined)' --include='*.py' sofcview))
if [ ! -e "$stamp" ] || [ -n "$(find "${kernel_files[@]}" -newer "$stamp")" ]; then
    echo "Compiling for this processor; this takes half a minute."
    find sofcview -name '*.nb[ic]' -delete
    .venv/bin/python -m sofcview.workflows.warm_up
    touch "$stamp"
fi
