"""Other libraries, run on our splits in an environment of their own."""

import subprocess
import tempfile
import venv
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from training.ratings import Ratings
from training.splits import cases

HERE = Path(__file__).parent
ENVIRONMENT = HERE.parents[1] / ".venv-peers"


@cache
def _python() -> Path:
    python = ENVIRONMENT / "bin/python"
    if not python.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    install = [python, "-m", "pip", "install", "--quiet", "-r", HERE / "requirements.txt"]
    subprocess.run(install, check=True, stdout=subprocess.DEVNULL)
    return python


def run(peer: str, known: Ratings, test: Ratings) -> dict[str, Any]:
    """Train a function of `models.py`, and give its answers in the order of `cases`."""
    under_test, numbers = cases(known, test), {name: n for n, name in enumerate(known.user_ids)}
    user_numbers = [numbers.get(test.user_ids[u], len(numbers)) for u in np.unique(test.users)]
    with tempfile.TemporaryDirectory() as folder:
        task, answers = Path(folder, "task.npz"), Path(folder, "answers.npz")
        np.savez(
            task,
            shape=(len(known.user_ids) + 1, len(known.item_ids) + 1),
            users=known.users,
            items=known.items,
            ratings=known.values.astype(float),
            levels=known.scale.levels,
            liked_from=known.scale.liked_from,
            test_users=user_numbers,
            asked_users=np.repeat(user_numbers, [len(case.asked) for case in under_test]),
            asked_items=np.concatenate([case.asked for case in under_test]),
        )
        command = [_python(), HERE / "models.py", peer, task, answers]
        result = subprocess.run(command, capture_output=True, text=True)
        if result.returncode:
            raise RuntimeError(f"{peer} failed:\n{result.stderr}")
        return dict(np.load(answers))
