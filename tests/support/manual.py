"""The pages of the manual, and the examples on them."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

from tests.support.waiting import until

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def examples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def shell(script, circus, folder=None, **variables):
    """What the script prints in a shell that is set up for this installation. It stops at the first failure."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = circus.environment | {"PATH": path, "CIRCUS": circus.url, "TOKEN": circus.token or "", **variables}
    return subprocess.check_output(["sh", "-ec", script], cwd=folder, env=environment, text=True)


def commands(page, heading):
    """A section's shell lines, and the `circus` commands in its text, in their order."""
    text = re.search(rf"^#+ {heading}\n(.*?)(?=^##|\Z)", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)[1]
    found = re.findall(r"^```sh\n(.*?)^```|`(circus [^`]+)`", text, re.DOTALL | re.MULTILINE)
    return [line for block, inline in found for line in (block.replace("\\\n", "") or inline).splitlines()]


def follow(command, circus, **variables):
    """Does it in the installation's folder, and gives what it prints. A server is left running, on a free port."""
    program, *words = shlex.split(command, comments=True)
    if program == "export":
        name = words[0].partition("=")[0]
        circus.environment[name] = shell(f'{command}; printf %s "${name}"', circus, HOME=str(circus.folder))
    elif Path(program).name == "circus" and words[0] in {"serve", "web", "worker"}:
        ours = [] if words[0] == "worker" else ["--host", "127.0.0.1", "--port", str(circus.port)]  # The last count.
        circus.process = circus.spawn(*words, *ours)
        until(lambda: words[0] != "serve" or circus.is_healthy(), 60)
    else:
        return shell(command, circus, circus.folder, **variables)
    return ""
