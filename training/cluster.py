"""Workers on a Ray cluster: one actor on each node, with a thread for each of its processors.

An actor keeps its shard of the blocks, so a half-sweep sends each node the step once and gets the
blocks' results back. The work is pure and the driver has every block. So an actor holds nothing
that could be lost: when one dies, another is started, the blocks are dealt again and the step
is repeated.
"""

import copy
import logging
import os
import socket
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import count, pairwise
from typing import Any, NamedTuple
from weakref import WeakSet

import numpy as np
import ray
from ray.exceptions import ActorUnschedulableError, ObjectLostError, RayActorError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy
from threadpoolctl import threadpool_limits

from posterior.errors import InputError
from training.workers import Block, threads

log = logging.getLogger(__name__)

ANSWER_SECONDS = 10
HTTP2_GREETING = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"  # Ray speaks gRPC
START_SECONDS = 120  # for a node to free its processors and start an actor
ATTEMPTS = 3  # at one step
LOSSES = (RayActorError, ActorUnschedulableError, ObjectLostError)


class Keeper:
    """The actor. It keeps its shard of each set of blocks under that set's key."""

    def __init__(self, n_threads: int) -> None:
        self.for_life = ExitStack()
        self.threads = self.for_life.enter_context(threads(n_threads))
        self.shards: dict[int, list[Block]] = {}

    def keep_only(self, keys: set[int]) -> None:
        self.shards = {key: shard for key, shard in self.shards.items() if key in keys}

    def add(self, key: int, block: Block) -> None:
        """Copied, or the block would stay pinned in Ray's object store, which the steps need."""
        self.shards.setdefault(key, []).append(copy.deepcopy(block))

    def run[Step, Result](
        self, key: int, work: Callable[[Block, Step], Result], step: Step
    ) -> list[Result]:
        return self.threads.place(self.shards[key]).map(work, step)


class Member(NamedTuple):
    actor: Any  # Ray's handle of a Keeper
    n_threads: int


class Cluster:
    def __init__(self, most_threads: int | None) -> None:
        self.most_threads = most_threads  # on each node
        self.members: dict[str, Member] = {}  # by node
        self.placed: WeakSet[Shards] = WeakSet()
        self.keys = count()

    def place(self, blocks: Sequence[Block]) -> Shards:
        self.placed.add(shards := Shards(self, next(self.keys), blocks))
        return shards

    def recruit(self) -> None:
        """Start an actor on each node that has no live one, and go on with those that answer."""
        with suppress(InputError):
            self._roll_call()
        for node in ray.nodes():
            cpus = int(node["Resources"].get("CPU", 0))
            if node["Alive"] and cpus and node["NodeID"] not in self.members:
                n_threads = min(cpus, self.most_threads or cpus)
                there = NodeAffinitySchedulingStrategy(node["NodeID"], soft=False)
                keeper = ray.remote(num_cpus=n_threads, scheduling_strategy=there)(Keeper)
                self.members[node["NodeID"]] = Member(keeper.remote(n_threads), n_threads)
        self._roll_call()

    def dismiss(self, nodes: Sequence[str]) -> None:
        for node in nodes:
            ray.kill(self.members.pop(node).actor)

    def _roll_call(self) -> None:
        """Have every actor forget its blocks, and dismiss those that do not answer."""
        for shards in self.placed:
            shards.holders = None
        calls = {node: each.actor.keep_only.remote(set()) for node, each in self.members.items()}
        ray.wait(list(calls.values()), num_returns=len(calls), timeout=START_SECONDS)
        reason = "It has no processors."
        for node, call in calls.items():
            try:
                ray.get(call, timeout=0)
            except (*LOSSES, TimeoutError) as error:
                busy = f"Its processors were not free within {START_SECONDS} seconds."
                reason = busy if isinstance(error, TimeoutError) else str(error)
                log.warning("No actor answers on the Ray node %s. %s", node, reason)
                self.dismiss([node])
        if not self.members:
            raise InputError(
                "No node of the Ray cluster could start a worker. Each needs free processors "
                f"and this version of bayesrec. {reason}"
            )


class Shards:
    """One set of blocks, dealt in runs to the actors when it is first used."""

    def __init__(self, cluster: Cluster, key: int, blocks: Sequence[Block]) -> None:
        self.cluster, self.key, self.blocks = cluster, key, blocks
        self.holders: list[Any] | None = None

    def map[Step, Result](self, work: Callable[[Block, Step], Result], step: Step) -> list[Result]:
        for attempt in range(ATTEMPTS):
            if attempt:
                self.cluster.recruit()
            try:
                return self._map(work, step)
            except LOSSES as error:
                loss = error
        raise InputError(
            f"Workers on the Ray cluster died {ATTEMPTS} times in one step. "
            f"Its nodes may be short of memory. {loss}"
        )

    def _map[Step, Result](self, work: Callable[[Block, Step], Result], step: Step) -> list[Result]:
        if self.holders is None:
            self.holders = self._deal()
        sent = ray.put(step) if len(self.holders) > 1 else step
        calls = [actor.run.remote(self.key, work, sent) for actor in self.holders]
        try:
            return [result for results in ray.get(calls) for result in results]
        except RayTaskError as error:
            raise error.cause from error

    def _deal(self) -> list[Any]:
        """Shards in proportion to threads. Sets that are no longer used make room first."""
        members, in_use = self.cluster.members.values(), {each.key for each in self.cluster.placed}
        shares = np.cumsum([0, *(member.n_threads for member in members)])
        bounds = shares * len(self.blocks) // shares[-1]
        holders, calls = [], []
        for (actor, _), (first, stop) in zip(members, pairwise(bounds), strict=True):
            calls.append(actor.keep_only.remote(in_use))
            calls += [actor.add.remote(self.key, block) for block in self.blocks[first:stop]]
            if stop > first:
                holders.append(actor)
        ray.get(calls)
        return holders


@contextmanager
def on_cluster(address: str, most_threads: int | None = None) -> Iterator[Cluster]:
    """Actors on every node, for as long as the context lasts."""
    with _connected(address), threadpool_limits(1, "blas"):
        cluster = Cluster(most_threads)
        try:
            cluster.recruit()
            yield cluster
        finally:
            cluster.dismiss(list(cluster.members))


@contextmanager
def _connected(address: str) -> Iterator[None]:
    """A process that is already a Ray driver, such as a notebook, keeps its connection."""
    _check_answers(address)
    if ray.is_initialized():
        yield
        return
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    try:
        try:
            ray.init(address, log_to_driver=False, configure_logging=False)
        except Exception as error:  # Ray's reasons share no narrower class
            raise InputError(
                f"Could not join the Ray cluster at {address}. This machine must be one of its "
                f"nodes, with the same Ray, Python and token. {error}"
            ) from error
        yield
    finally:
        ray.shutdown()


def _check_answers(address: str) -> None:
    """Ray itself would go on trying for minutes."""
    host, _, port = address.rpartition(":")
    if not host or "/" in host or not port.isdecimal() or int(port) > 65535:
        raise InputError(f"A Ray address is the HOST:PORT of the head node, not {address!r}.")
    try:
        with socket.create_connection((host.strip("[]"), int(port)), ANSWER_SECONDS) as head:
            head.sendall(HTTP2_GREETING)
            with suppress(ConnectionResetError):  # with TLS, hanging up is its answer
                head.recv(1)
    except (OSError, UnicodeError) as error:
        raise InputError(f"No Ray cluster answers at {address}: {error}") from error
