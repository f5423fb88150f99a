"""The `circus` command: Django's manage.py, with a short help of its own."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from circus.flow_commands.scratch import scratch_installation

HELP = """\
Circus: draw a flow in the browser, run it, and see how it ended.

  circus serve [--port 8000] [--host HOST]   Start Circus and print the address to open
  circus link EMAIL                          Print a link that signs that person in once
  circus token [--admin] EMAIL               Print a new API token, creating the person if need be
  circus check FILE...                       Find the problems in flow files, with no installation
  circus run FILE [--input JSON]             Run a flow file once, and exit by how it ended
  circus export FOLDER                       Write the flows to files that can be kept in git
  circus import FILE... [--publish]          Make or update flows from such files
  circus web, circus worker                  Start one process of a larger installation
  circus backup FILE                         Write everything to one file, while Circus runs
  circus restore FILE --key KEY_FILE         Fill an empty installation from a backup, switched off
  circus switch-on                           Let a restored copy run flows and send
  circus rotate-key                          Encrypt every secret anew under a new key
  circus tidy                                Apply retention and free the disk now

Data is kept in CIRCUS_DATA_DIR. `circus COMMAND --help` explains a command, and `circus help` lists Django's too.
"""


def main() -> None:
    if sys.argv[1:] in ([], ["--help"], ["-h"]):
        sys.stdout.write(HELP)
        return
    if sys.argv[1:] in (["--version"], ["version"]):
        from importlib.metadata import version

        sys.stdout.write(f"Circus {version('circus-flows')}\n")
        return

    # Imports make many objects and little garbage, which the collector would search again and again.
    gc.set_threshold(200_000)
    from django.core.management import execute_from_command_line

    os.environ["DJANGO_SETTINGS_MODULE"] = "circus.settings"
    command, *arguments = sys.argv[1:]
    is_on_files = command == "run" or (command == "check" and _names_files(arguments))
    if is_on_files or command in ("export", "import"):
        command += "_flows"
    with _explaining_outages(), scratch_installation() if is_on_files else nullcontext():
        # A command is a Python module, whose name can have no hyphen.
        execute_from_command_line(["circus", command[:2] + command[2:].replace("-", "_"), *arguments])


@contextmanager
def _explaining_outages() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        from circus.outages import is_database_away, is_disk_full

        if is_disk_full(error):
            raise SystemExit(
                "The disk is full, so Circus cannot write its data. Free some space, and try again."
            ) from None
        if is_database_away(error):
            raise SystemExit(
                f"Circus cannot use its database ({error}). Check that its disk has room and, with DATABASE_URL, "
                "that the server runs and the address is right."
            ) from None
        raise


def _names_files(arguments: list[str]) -> bool:
    """Django has a `check` too, which is meant when nothing follows, or first one of its options."""
    return bool(arguments) and (not arguments[0].startswith("-") or arguments[0] in ("--strict", "--help", "-h", "--"))
