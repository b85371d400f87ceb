"""Nebula's ways of failing. It simulates nothing: every third electron comes straight back."""

import os
import signal
import struct
import sys
import time
from pathlib import Path


def say(text):
    print(text, file=sys.stderr, flush=True)


def main(behaviour):
    say("This is Nebula version 1.0.2")
    if len(sys.argv) == 1:
        sys.exit(1)
    with Path(sys.argv[0]).with_name("runs.txt").open("a+") as runs:
        print(os.getpid(), sys.argv[2], file=runs)
        runs.seek(0)
        run_number = len(runs.readlines())
    if behaviour == "no gpu":
        say("Found 0 GPUs:")
    if behaviour in ("no gpu", "endless"):
        say(" \rProgress 12.00%")
        time.sleep(600)
    say("Loading geometry...\nLoading materials...")
    if behaviour == "error":
        say("Error: not enough materials provided for this geometry!")
        sys.exit(1)
    if behaviour == "abort":
        say("terminate called after throwing an instance\n  what():  Unable to open dataset")
        os.abort()
    if behaviour == "killed" or (behaviour == "third is killed" and run_number == 3):
        os.kill(os.getpid(), signal.SIGKILL)
    if behaviour == "too fast":
        say("WARNING: 7 primary electrons have too high energy.")
    say("Warning: too many materials provided for this geometry!")
    primaries = list(struct.iter_unpack("7f2i", Path(sys.argv[4]).read_bytes()))
    say(f"Loaded {len(primaries) - (behaviour == 'short')} primaries.")
    output = b"".join(struct.pack("7f2i", *p[:5], 1, *p[6:]) for p in primaries[::3])
    sys.stdout.buffer.write({"empty": b"", "torn": output[:-5]}.get(behaviour, output))
    if behaviour == "cuda error":
        say("Simulation ended with CUDA error code 700")
    say("Timing (seconds):")
