"""The `sofcview` program."""

import io
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from sofcview.cli.arguments import command_parser, window_parser
from sofcview.cli.output import Outcome, progress_bar
from sofcview.core.errors import InputError, describe_failure

# Each command loads only what it needs.
_MODULES = {
    "export": "measure",
    "dose": "simulate",
    "dataset": "models",
    "train": "models",
    "evaluate": "models",
    "models": "models",
    "doctor": "setup",
    "selftest": "setup",
    "configure": "setup",
    "material": "setup",
}


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    parser, commands = command_parser()
    if not arguments or arguments[0] not in (*commands, "-h", "--help", "--version"):
        return _open_window(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A redirected stream on Windows has no µm⁻¹.
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    options = parser.parse_args(arguments)
    # A report prints the command that repeats it.
    options.arguments = arguments
    module = import_module(f"sofcview.cli.{_MODULES.get(options.command, options.command)}")
    # A scheduler's SIGTERM must end a child Nebula and remove temporary files, as Ctrl+C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with progress_bar() as progress:
            outcome = getattr(module, f"run_{options.command}")(options, progress)
    except (InputError, MemoryError) as error:
        message = describe_failure(error)
        outcome = Outcome({"error": message}, "", errors=[message])
    except KeyboardInterrupt:
        return 130
    return outcome.show(options.json)


def _open_window(arguments: list[str]) -> int:
    parser = window_parser()
    options = parser.parse_args(arguments)
    for path in options.files:
        if not path.exists():
            parser.error(f"'{path}' is neither a command nor a file")
    from sofcview.gui.application import run

    return run(options.files, options.sample)
