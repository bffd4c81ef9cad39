"""Running bayesrec as its users do, and reading what it costs. Needs Linux and GNU time."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

import httpx

from tests.support.postgres import free_port

BAYESREC = (sys.executable, "-m", "app")
KEY = "benchmark-key"


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak of resident memory


def environment(settings: Mapping[str, str]) -> dict[str, str]:
    """Ours, but with only these settings: a benchmark must never reach a real database."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("BAYESREC_")}
    return {**kept, "BAYESREC_ADMIN_KEY": KEY, "BAYESREC_AUTO_RETRAIN": "false", **settings}


def bayesrec(settings: Mapping[str, str], *arguments: object) -> Cost:
    """One command, from a cold start. Our own child's peak would count this process's memory."""
    command, started = [*BAYESREC, *map(str, arguments)], time.perf_counter()
    done = subprocess.run(
        ["time", "-f", "\n%M", *command], env=environment(settings), capture_output=True, text=True
    )
    if done.returncode:
        raise RuntimeError(f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")
    return Cost(time.perf_counter() - started, int(done.stderr.split()[-1]) * 1024 / 1e6)


@dataclass(frozen=True)
class Server:
    pid: int
    http: httpx.Client
    seconds_to_ready: float

    def megabytes(self, measure: str = "Rss", files: str = "") -> float:
        """Rss, Pss or Anonymous memory of its processes: all of it, or that mapping `files`."""
        total, counted = 0, False
        for pid in _family(self.pid):
            for line in Path(f"/proc/{pid}/smaps").read_text().splitlines():
                name, value, *_ = line.split()
                if not name.endswith(":"):
                    counted = line.endswith(files)
                elif counted and name == f"{measure}:":
                    total += int(value)
        return total * 1024 / 1e6

    def settle(self) -> None:
        """Wait, for two seconds at most, while it works off what the last load left behind."""
        before = None
        for _ in range(40):
            ticks = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
            if ticks == before:
                return
            before = ticks
            time.sleep(0.05)


@contextmanager
def serving(settings: Mapping[str, str], command: Sequence[str]) -> Iterator[Server]:
    """A server that takes `--port`, once /readyz answers."""
    port, headers = free_port(), {"Authorization": f"Bearer {KEY}"}
    address = f"http://127.0.0.1:{port}"
    with (
        httpx.Client(base_url=address, headers=headers, timeout=600, trust_env=False) as http,
        TemporaryFile("w+") as log,
    ):
        started = time.perf_counter()
        process = subprocess.Popen(
            [*command, "--port", str(port)],
            env=environment(settings),
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        try:
            while not _is_ready(http):
                if process.poll() is not None or time.perf_counter() - started > 300:
                    log.seek(0)
                    raise RuntimeError(f"The server did not become ready:\n{log.read()}")
                time.sleep(0.02)
            yield Server(process.pid, http, time.perf_counter() - started)
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(10)
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def _is_ready(http: httpx.Client) -> bool:
    try:
        return http.get("/readyz").is_success
    except httpx.TransportError:
        return False


def _family(pid: int) -> Iterator[int]:
    yield pid
    for thread in Path(f"/proc/{pid}/task").iterdir():
        with suppress(FileNotFoundError):  # the thread has just ended
            for child in (thread / "children").read_text().split():
                yield from _family(int(child))
