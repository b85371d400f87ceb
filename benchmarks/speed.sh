#!/usr/bin/env bash
# Every figure of docs/performance.md but the installer's, the GPU's and training's.
# Run it on an idle machine with a display. With --tiny it only shows that each script runs.
cd "$(dirname "$0")"
status=0
for script in start_up science window projects files topology_speed simulation reports volumes; do
    echo "== $script.py, after $SECONDS s"
    python "$script.py" "$@" || status=1
done
exit $status
