"""What docs/deploying.md and the files in deploy/ do, as far as it needs no container engine and no systemd."""

import json
import re
import shlex
import stat
import subprocess
import sys
import tomllib

import yaml
from django.core.management import get_commands, load_command_class

from tests.support.manual import ROOT, commands

PAGE = "docs/deploying.md"
COMPOSE = (ROOT / "deploy/compose.yaml").read_text()


def in_dockerfile(instruction):
    return re.findall(rf"^{instruction} (.*)", (ROOT / "Dockerfile").read_text(), re.MULTILINE)


def test_the_guide_makes_a_private_file_with_every_password_that_compose_demands(tmp_path):
    (tmp_path / "deploy").mkdir()

    subprocess.run(["sh", "-ec", "\n".join(commands(PAGE, "With Docker Compose")[:2])], cwd=tmp_path, check=True)

    passwords = dict(line.split("=") for line in (tmp_path / "deploy/.env").read_text().splitlines())
    assert set(passwords) == set(re.findall(r"\$\{(\w+):\?", COMPOSE))
    assert len({password for password in passwords.values() if re.fullmatch(r"\w{32,}", password)}) == 2
    assert stat.S_IMODE((tmp_path / "deploy/.env").stat().st_mode) == 0o600


def test_circus_takes_every_command_that_a_container_or_the_unit_is_given():
    written = "\n".join([*commands(PAGE, "With Docker Compose"), *commands(PAGE, "With systemd")])
    written += "\n" + (ROOT / "deploy/circus.service").read_text()
    given = [shlex.split(words) for words in re.findall(r"(?:circus |&& |/bin/)circus ([a-z][^'#\n]*)", written)]
    given.append(json.loads(*in_dockerfile("CMD"))[1:])
    given.append(yaml.safe_load(re.sub(r"\$\{\w+:-(.*?)\}", r"\1", COMPOSE))["services"]["circus"]["command"][1:])

    for name, *arguments in given:
        module = name.replace("-", "_")
        load_command_class(get_commands()[module], module).create_parser("circus", name).parse_args(arguments)
    assert {words[0] for words in given} == {"serve", "link", "backup", "restore", "switch-on"}


def test_the_images_health_check_passes_on_a_running_circus(circus):
    (check,) = in_dockerfile("HEALTHCHECK")
    command = json.loads(check.partition(" CMD ")[2].replace("8000", str(circus.port)))

    assert subprocess.run([sys.executable, *command[1:]], check=False).returncode == 0


def test_all_that_the_build_reads_gets_into_the_image():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    read = [project["project"]["readme"], *project["project"]["license-files"], *wheel["packages"], "templates"]
    read += [wheel["hooks"]["custom"]["path"], "pyproject.toml"]
    read += [path for line in in_dockerfile("COPY") if line[0] not in "-." for path in line.split()[:-1]]

    let_through = re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.MULTILINE)
    assert {path.partition("/")[0] for path in read} == set(let_through)
    assert all((ROOT / path).exists() for path in read)
