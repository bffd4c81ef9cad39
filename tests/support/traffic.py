"""Steady reads and writes, and a record of what came of them."""

import threading
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count

import httpx
from sqlalchemy import select

from app.store.schema import ratings
from tests.support.camps import ITEMS
from tests.support.service import wait_for

NO_ANSWER = 0  # in place of a status


class Traffic:
    """`server` may be replaced while it flows."""

    def __init__(self, server):
        self.server, self.done = server, threading.Event()
        self.reads, self.writes = [], []  # statuses
        self.acknowledged = set()
        self.answers = defaultdict(set)  # by model version, about a user who does not change

    def read(self, _):
        if reply := self._send(self.reads, "GET", "/v1/users/a1/recommendations?n=3"):
            self.answers[reply["model_version"]].add(
                tuple((each["item_id"], each["rating"]) for each in reply["items"])
            )

    def write(self, number):
        user, item = f"w{number // 10}", ITEMS[number * 7 % len(ITEMS)]
        rating = 5 if item[0] == "A" else 1
        body = {"ratings": [{"user_id": user, "item_id": item, "rating": rating}]}
        if self._send(self.writes, "POST", "/v1/ratings", json=body):
            self.acknowledged.add((user, item, rating))

    def _send(self, statuses, *request, **options):
        try:
            reply = self.server.http.request(*request, **options)
        except httpx.TransportError:
            statuses.append(NO_ANSWER)
            return None
        statuses.append(reply.status_code)
        return reply.json() if reply.is_success else None

    def repeat(self, action):
        for number in count():
            if self.done.wait(0.05):
                return
            action(number)

    def settles_on(self, status):
        """Wait until five reads and five writes in a row, from now on, have had this status."""
        starts = [(statuses, len(statuses)) for statuses in (self.reads, self.writes)]
        wait_for(lambda: all(each[start:][-5:] == [status] * 5 for each, start in starts))

    @property
    def statuses(self):
        return {*self.reads, *self.writes}


@contextmanager
def steady_traffic(server, database):
    """At the end, checks that all is well again and that nothing was lost or garbled."""
    traffic = Traffic(server)
    with ThreadPoolExecutor() as pool:
        flows = [pool.submit(traffic.repeat, action) for action in (traffic.read, traffic.write)]
        try:
            traffic.settles_on(200)
            yield traffic
            traffic.settles_on(200)
        finally:
            traffic.done.set()
            for flow in flows:
                flow.result()
    with database.read() as connection:
        stored = set(connection.execute(select(*ratings.c["user_id", "item_id", "rating"])))
    assert traffic.acknowledged <= stored
    for version, answers in traffic.answers.items():
        assert len(answers) == 1, f"model {version} gave different answers"
        assert all(item[0] == "A" and rating > 3.5 for item, rating in next(iter(answers)))
    jobs = traffic.server.get("/v1/admin/jobs")["jobs"]
    assert not {job["status"] for job in jobs} & {"queued", "running"}
