"""The Makefile's install, with a stand-in for pip that records what it is asked."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PIP = """#!/bin/sh
echo "$*" >> asked
case "$*" in *--editable* | *{has_torch}*) ;; *) exit 1 ;; esac
"""


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, PyPI's PyTorch brings no CUDA")
@pytest.mark.parametrize(
    ("has_torch", "tries", "extras"),
    [("+cpu", 1, ".[vabmf]"), ("--index-url", 2, ".[vabmf]"), ("nowhere", 2, ".")],
)
def test_only_a_cpu_build_of_torch_is_asked_for(tmp_path, has_torch, tries, extras):
    for name in ("Makefile", "constraints.txt", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    pip = tmp_path / ".venv" / "bin" / "pip"
    pip.parent.mkdir(parents=True)
    pip.write_text(PIP.format(has_torch=has_torch))
    pip.chmod(0o755)

    subprocess.run(["make", "PYTHON=true", ".venv/.installed"], cwd=tmp_path, check=True)
    _, *for_torch, for_package = (tmp_path / "asked").read_text().splitlines()
    assert ["+cpu" in each for each in for_torch] == [True] * tries
    assert for_package.endswith(extras)
