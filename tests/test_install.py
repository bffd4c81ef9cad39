"""The Makefile's install, with a stand-in for pip that records what it is asked."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PIP = """#!/bin/sh
echo "$*" >> asked
case "$*" in *--editable* | *{has_torch}) ;; *) exit 1 ;; esac
"""


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, PyPI's PyTorch brings no CUDA")
@pytest.mark.parametrize(
    ("has_torch", "asks_for_cpu", "extras"),
    [
        ("+cpu*", [True], ".[vabmf]"),
        ("--index-url*", [True, True], ".[vabmf]"),
        ("==*.[0-9]", [True, True, False], ".[vabmf]"),
        ("nowhere", [True, True, False], "."),
    ],
)
def test_the_cuda_build_of_torch_is_the_last_resort(tmp_path, has_torch, asks_for_cpu, extras):
    for name in (".python-version", "Makefile", "constraints.txt", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    pip = tmp_path / ".venv" / "bin" / "pip"
    pip.parent.mkdir(parents=True)
    pip.write_text(PIP.format(has_torch=has_torch))
    pip.chmod(0o755)

    subprocess.run(["make", "PYTHON=true", ".venv/.installed"], cwd=tmp_path, check=True)
    _, *for_torch, for_package = (tmp_path / "asked").read_text().splitlines()
    assert ["+cpu" in each for each in for_torch] == asks_for_cpu
    assert for_package.endswith(extras)


def test_a_missing_python_is_named(tmp_path):
    shutil.copy(ROOT / "Makefile", tmp_path)
    (tmp_path / ".python-version").write_text("3.0\n")
    made = subprocess.run(
        ["make", ".venv/pyvenv.cfg"],
        cwd=tmp_path,
        env={"PATH": os.environ["PATH"]},
        capture_output=True,
    )
    assert made.returncode != 0
    assert b"needs python3.0" in made.stderr
