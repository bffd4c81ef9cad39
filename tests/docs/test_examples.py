"""The documents' `curl` examples work, in their order, on `bayesrec serve --demo`.

Of a shell block only the `curl` commands and the assignments are run. Where a JSON block follows
it, the last reply must have that block's fields, and its `status` if it shows an error.
"""

import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from tests.support.service import running_server

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
ASSIGNMENT = re.compile(r"(export +)?\w+=(\"[^\"]*\"|'[^']*'|\$\([^)]*\)|\S)*\s*(#.*)?")


def commands(block):
    """A command goes on past a backslash, or while a quote is open."""
    command = ""
    for line in block.splitlines(keepends=True):
        command += line
        try:
            shlex.split(command, comments=True)
        except ValueError:
            continue
        if not line.endswith("\\\n"):
            yield command.strip().removeprefix("$ ")
            command = ""
    assert not command, f"unfinished: {command}"


def examples(text):
    """Each `curl` command after the assignments so far, and the reply that is shown, if any."""
    blocks, assignments = BLOCK.findall(text), []
    for (language, block), (next_language, shown) in zip(blocks, [*blocks[1:], ("", "")]):  # noqa: B905
        if language not in ("sh", "bash", "shell"):
            continue
        scripts = []
        for command in commands(block):
            if command.startswith("curl "):
                scripts.append("\n".join([*assignments, command]))
            elif ASSIGNMENT.fullmatch(command):
                assignments.append(command)
        for script in scripts:
            last = script is scripts[-1] and next_language == "json"
            yield script, json.loads(shown) if last else None


def has_fields(reply, shown):
    if isinstance(shown, dict):
        return all(name in reply and has_fields(reply[name], shown[name]) for name in shown)
    if isinstance(shown, list) and shown:
        return bool(reply) and has_fields(reply[0], shown[0])
    return isinstance(reply, str) == isinstance(shown, str)


def run(script, folder, port):
    """Whatever address an example names, its request goes to the test's server."""
    options = f"-sS --noproxy '*' --connect-to ::127.0.0.1:{port} -w '%{{stderr}}%{{http_code}}'"
    script = f'curl() {{ command curl -q {options} "$@"; }}\n{script}'
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script], cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, f"{script}\n{done.stderr}"
    return int(done.stderr), done.stdout


@pytest.mark.parametrize(
    ("document", "data_dir"), [("README.md", "bayesrec-demo"), ("docs/api.md", "bayesrec-data")]
)
def test_the_curl_examples_work_on_the_demo(document, data_dir, tmp_path):
    found = list(examples((ROOT / document).read_text()))
    assert found
    environment = {"BAYESREC_DATA_DIR": str(tmp_path / data_dir)}
    with running_server("--demo", **environment) as server:
        for script, shown in found:
            status, reply = run(script, tmp_path, server.http.base_url.port)
            if shown and isinstance(shown.get("status"), int):
                assert status == shown["status"], f"{script}\n{reply}"
            else:
                assert 200 <= status < 300, f"{script}\n{reply}"
            assert shown is None or has_fields(json.loads(reply), shown), f"{script}\n{reply}"


@pytest.mark.sqlite_only
def test_the_manual_names_every_route(empty_api):
    paths = empty_api.get("/openapi.json")["paths"]
    routes = {f"{method.upper()} {path}" for path in paths for method in paths[path]}
    manual = (ROOT / "docs/api.md").read_text()
    assert {route for route in routes if f"`{route}`" not in manual} == set()
