"""The `sinew` command."""

import signal
import sys

from sinew._native import command_line


def main() -> int:
    """Carries out the process's arguments, and returns the exit status."""
    # Python's own handler would wait for the command to end.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return command_line(["sinew", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
