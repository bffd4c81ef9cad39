"""The listening socket, and the processes that answer on it."""

import multiprocessing
import os
import signal
import socket
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import uvicorn
from uvicorn.config import STARTUP_FAILURE
from uvicorn.supervisors import Multiprocess

from app import logs
from app.errors import NotReadyError
from posterior.errors import InputError

if TYPE_CHECKING:
    from fastapi import FastAPI

STOP_SECONDS = 20  # for the requests under way to finish


def listen(host: str, port: int) -> socket.socket:
    """Take the port. Connections wait there until a worker is ready."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise InputError(
            f"Cannot listen on {host} port {port}: {cause}. "
            "Give another --port or --host; to `make run`, give PORT=NUMBER."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run(listener: socket.socket, workers: int, log_requests: bool) -> None:
    """Serve until SIGTERM or SIGINT, and then finish the requests under way."""
    config = uvicorn.Config(
        f"{__name__}:worker",
        factory=True,
        workers=workers,
        ws="none",
        lifespan="on",
        log_config=logs.configuration(log_requests),
        access_log=False,  # its lines would hold ids
        proxy_headers=False,  # nothing uses the client's address
        timeout_graceful_shutdown=STOP_SECONDS,
        timeout_worker_healthcheck=30,
    )
    if workers == 1:
        uvicorn.Server(config).run([listener])
        return
    with _shared_metrics():
        supervisor = Multiprocess(config, [listener])
        supervisor.run()
    if any(process.exitcode == STARTUP_FAILURE for process in supervisor.processes):
        raise NotReadyError("A worker could not start. The log above says why.")


def worker() -> FastAPI:
    """If its supervisor is killed, a worker stops too, so that a new server can have the port."""
    from app.api.application import create

    if supervisor := multiprocessing.parent_process():

        def follow() -> None:
            supervisor.join()
            os.kill(os.getpid(), signal.SIGTERM)

        threading.Thread(target=follow, daemon=True).start()
    return create()


@contextmanager
def _shared_metrics() -> Iterator[None]:
    """In memory where that can be had: a write to a mapped file on a full disk is fatal."""
    memory = Path("/dev/shm")
    place = memory if os.access(memory, os.W_OK) else None
    with tempfile.TemporaryDirectory(prefix="bayesrec-metrics-", dir=place) as folder:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        yield
