"""A trained model, and its form on disk.

A snapshot knows the items and the users' prior, and nothing of any one user. On disk it is a
folder of `.npy` files and JSON, written whole, synced, renamed into place and never changed.
Large arrays are memory-mapped, so the workers of a machine share one copy.
"""

import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from posterior.calibration import Calibration
from posterior.errors import InputError
from posterior.exposure import Exposure, FeatureMap
from posterior.factors import Factors
from posterior.likelihood import Likelihood
from posterior.scale import Scale

FORMAT = 1
SMALLEST_MAPPED = 2**18  # bytes
MANIFEST, ITEMS = "manifest.json", "items.json"
PARTS = {
    "likelihood": Likelihood,
    "factors": Factors,
    "exposure": Exposure,
    "user_features": FeatureMap,
    "calibration": Calibration,
}


class SnapshotError(InputError):
    """A snapshot is missing, damaged or of a newer format."""


@dataclass(frozen=True)
class Snapshot:
    item_ids: list[str]
    scale: Scale
    likelihood: Likelihood
    factors: Factors
    exposure: Exposure
    user_features: FeatureMap
    calibration: Calibration
    report: dict[str, Any]  # options, counts, held-out metrics and diagnostics, as JSON

    @cached_property
    def item_index(self) -> dict[str, int]:
        return {item_id: index for index, item_id in enumerate(self.item_ids)}

    @property
    def unseen_item(self) -> int:
        """The row that stands for every item that training did not see."""
        return len(self.item_ids)

    def save(self, folder: str | Path) -> None:
        """Write a new folder. It appears whole or not at all."""
        folder = Path(folder)
        check_vacant(folder)
        draft = folder.parent / f".{folder.name}.{uuid.uuid4().hex}.partial"
        draft.mkdir(parents=True)
        try:
            self._write(draft)
            for path in (*draft.iterdir(), draft):
                _sync(path)
            draft.rename(folder)
            _sync(folder.parent)
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def _write(self, folder: Path) -> None:
        scalars: dict[str, dict[str, Any]] = {part: {} for part in PARTS}
        for part, name, value in self._fields():
            if value is not None and not np.isfinite(value).all():
                raise FloatingPointError(f"The model's {part}.{name} is not finite.")
            if isinstance(value, np.ndarray):
                np.save(folder / f"{part}.{name}.npy", np.ascontiguousarray(value))
            else:
                scalars[part][name] = value
        (folder / ITEMS).write_text(json.dumps(self.item_ids))
        manifest = {
            "format": FORMAT,
            "scale": str(self.scale),
            "report": self.report,
            "parts": scalars,
            "sha256": {path.name: _checksum(path) for path in sorted(folder.iterdir())},
        }
        (folder / MANIFEST).write_text(json.dumps(manifest, indent=1, allow_nan=False))

    def _fields(self) -> Iterator[tuple[str, str, Any]]:
        for part in PARTS:
            record = getattr(self, part)
            for field in fields(record):
                yield part, field.name, getattr(record, field.name)

    @classmethod
    def load(cls, folder: str | Path) -> Snapshot:
        try:
            return cls._read(Path(folder))
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise SnapshotError(f"Cannot load the snapshot {folder}: {error}") from error

    @classmethod
    def _read(cls, folder: Path) -> Snapshot:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] > FORMAT:
            raise ValueError(
                f"it has format {manifest['format']}, and this version of bayesrec reads up to "
                f"{FORMAT}. Upgrade bayesrec."
            )

        def checked(name: str) -> Path:
            if _checksum(folder / name) != manifest["sha256"][name]:
                raise ValueError(f"{name} does not match its checksum.")
            return folder / name

        parts = {}
        for part, record in PARTS.items():
            values = manifest["parts"][part]
            for name in {field.name for field in fields(record)} - set(values):
                values[name] = _load_array(checked(f"{part}.{name}.npy"))
            parts[part] = record(**values)
        item_ids = json.loads(checked(ITEMS).read_bytes())
        return cls(item_ids, Scale.parse(manifest["scale"]), report=manifest["report"], **parts)


def check_vacant(folder: Path) -> None:
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} is in use. A snapshot needs a new or empty folder.")


def _load_array(path: Path) -> Any:
    """Small arrays are copied: a mapped file that is cut short reads as zeros in its last page."""
    mapped = np.asarray(np.load(path, mmap_mode="r"))
    return mapped if mapped.nbytes >= SMALLEST_MAPPED else mapped.copy()


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
