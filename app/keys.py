"""Who may do what."""

import hashlib
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Literal

from app.errors import ForbiddenError, UnauthorisedError
from app.settings import Settings

Role = Literal["read", "write", "admin", "metrics"]


class Keyring:
    """Keys are looked up by their digests, so the time taken tells nothing about them."""

    def __init__(self, settings: Settings) -> None:
        grants: list[tuple[tuple[str, ...], set[Role]]] = [
            (settings.read_key, {"read"}),
            (settings.write_key, {"read", "write"}),
            (
                settings.admin_key or (stored_admin_key(settings),),
                {"read", "write", "admin", "metrics"},
            ),
            (settings.metrics_key, {"metrics"}),
        ]
        self._roles: dict[bytes, set[Role]] = {}
        for keys, roles in grants:
            for key in keys:
                self._roles.setdefault(hashlib.sha256(key.encode()).digest(), set()).update(roles)

    def check(self, authorization: bytes, role: Role) -> None:
        scheme, _, key = authorization.partition(b" ")
        roles = self._roles.get(hashlib.sha256(key.strip()).digest())
        if scheme.lower() != b"bearer" or roles is None:
            raise UnauthorisedError("Send a valid key in the header 'Authorization: Bearer KEY'.")
        if role not in roles:
            raise ForbiddenError(f"This route needs the {role} key.")


def admin_key_file(settings: Settings) -> Path:
    return settings.data_dir / "admin.key"


def stored_admin_key(settings: Settings) -> str:
    """The key kept in the data folder, for its owner alone; made if there is none."""
    path = admin_key_file(settings)
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            print(secrets.token_urlsafe(32), file=draft, flush=True)
            os.fsync(draft.fileno())
            os.link(draft.name, path)  # of two processes that start together, one wins
    if key := path.read_text().strip():
        return key
    raise UnauthorisedError(f"{path} is empty. Delete it, and a new key will be made.")
