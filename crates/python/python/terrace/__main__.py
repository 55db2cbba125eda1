"""The `terrace` and `terrace-opt` commands."""

import signal
import sys

from ._native import run_command


def _run(arguments: list[str]) -> int:
    # Python's handler would only take effect once the command has ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return run_command(arguments)


def main() -> int:
    """Runs `terrace`, and gives its exit code."""
    return _run(sys.argv[1:])


def opt() -> int:
    """Runs `terrace opt`, and gives its exit code."""
    return _run(["opt", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
