"""A worker on a loopback port, in a thread of this process: far quicker to start than a server."""

import socket
import threading
from contextlib import contextmanager

import uvicorn

from app.api.application import create
from tests.support.service import wait_for


@contextmanager
def listening(settings):
    """Yields its address. No trainer runs beside it."""
    server = uvicorn.Server(uvicorn.Config(create(settings), log_config=None, ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            wait_for(lambda: server.started or not thread.is_alive())
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()
