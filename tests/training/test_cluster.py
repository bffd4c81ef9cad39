"""Training on a real Ray cluster of two nodes, on loopback."""

import gc
import os
import signal
import socket
import sys
from dataclasses import fields

import numpy as np
import pytest

from app import registry
from benchmarks.local_cluster import NODE, local_cluster
from posterior.errors import InputError
from posterior.snapshot import PARTS, Snapshot
from tests.support.camps import as_ratings, camp_rows
from training.fit import fit
from training.options import Options
from training.synthetic import generate
from training.workers import Block, cut_into_blocks, open_workers

ray = pytest.importorskip("ray")
pytestmark = pytest.mark.sqlite_only
QUICK = Options(rank=6, sweeps=10)


@pytest.fixture(scope="module")
def cluster():
    with local_cluster() as cluster:
        yield cluster


@pytest.fixture
def driver(cluster):
    """This process as a driver before training starts, as in a notebook."""
    ray.init(cluster.address, log_to_driver=False)
    yield
    ray.shutdown()


@pytest.fixture
def workers(cluster):
    with open_workers(None, cluster.address) as workers:
        yield workers


@pytest.fixture(scope="module")
def ratings():
    return generate(1500, 400, 60).ratings


@pytest.fixture
def blocks(ratings, monkeypatch):
    """Small, here and in training, so that each node has several."""
    monkeypatch.setattr("training.workers.BLOCK_COST", 20_000)
    blocks = cut_into_blocks(ratings.by_user())
    assert len(blocks) >= 4
    return blocks


def assert_same_model(found, expected):
    for part in PARTS:
        for field in fields(getattr(expected, part)):
            values = (getattr(getattr(each, part), field.name) for each in (found, expected))
            np.testing.assert_equal(*values, err_msg=f"{part}.{field.name}")


def whereabouts():
    """Work that names its block, step and node. Made here so that it travels by value."""
    return lambda block, step: (block.rows, step, ray.get_runtime_context().get_node_id())


@pytest.mark.usefixtures("driver", "blocks")
def test_a_run_whose_actor_is_killed_gives_the_single_machines_model(cluster, ratings):
    def live_actors():
        return {
            each["Pid"] for each in ray._private.state.actors(actor_state_name="ALIVE").values()
        }

    seen = []

    def kill_one_midway(done):
        if done > 0.7 and not seen:
            seen.append(live_actors())
            os.kill(min(seen[0]), signal.SIGKILL)
        elif done > 0.9:
            seen.append(live_actors())

    snapshot = fit(ratings, QUICK, kill_one_midway, ray_address=cluster.address)

    assert_same_model(snapshot, fit(ratings, QUICK))
    before, after = seen[0], seen[-1]
    assert len(before) == len(after) == 2
    assert before & after == {max(before)}
    assert ray.is_initialized()


def test_nodes_share_the_blocks_and_drop_those_no_longer_used(workers, blocks):
    def blocks_on_this_node(block, step):
        return sum(type(each) is Block for each in gc.get_objects())

    first, second = workers.place(blocks), workers.place(blocks)
    rows, steps, nodes = zip(*first.map(whereabouts(), "step"), strict=True)
    assert list(rows) == [block.rows for block in blocks]
    assert set(steps) == {"step"}
    assert [nodes.count(node) for node in set(nodes)] == [len(blocks) // 2] * 2
    assert set(second.map(blocks_on_this_node, None)) == {len(blocks)}

    del first, second
    assert set(workers.place(blocks).map(blocks_on_this_node, None)) == {len(blocks) // 2}


def test_an_error_arrives_as_itself_and_work_that_always_kills_is_given_up(workers, blocks):
    def fail(block, step):
        raise FloatingPointError("not positive")

    placed = workers.place(blocks[:1])
    with pytest.raises(FloatingPointError, match=r"^not positive$"):
        placed.map(fail, None)
    with pytest.raises(InputError, match="died 3 times"):
        placed.map(lambda block, step: os._exit(1), None)


def test_the_other_nodes_take_over_from_one_that_is_lost(cluster, blocks):
    third = cluster.add_node(**NODE)
    with open_workers(None, cluster.address) as workers:
        placed = workers.place(blocks)
        before = placed.map(whereabouts(), None)
        cluster.remove_node(third)
        after = placed.map(whereabouts(), None)
    assert [each[0] for each in after] == [block.rows for block in blocks]
    assert {each[2] for each in before} - {each[2] for each in after} == {third.node_id}


def test_train_uses_the_cluster(cluster, bayesrec, settings, database, camps_file, tmp_path):
    train = ("train", "--rank", QUICK.rank, "--sweeps", QUICK.sweeps, "--ray", cluster.address)
    bayesrec(*train, "--ratings", camps_file, "--output", tmp_path / "model")
    bayesrec("import", "ratings", camps_file)
    bayesrec(*train)

    expected = fit(as_ratings(camp_rows()), QUICK)
    assert_same_model(Snapshot.load(tmp_path / "model"), expected)
    assert_same_model(registry.load(settings, database, 1), expected)
    assert not ray.is_initialized()


@pytest.mark.parametrize("offline", [False, True])
@pytest.mark.parametrize("by_setting", [False, True])
def test_an_address_that_does_not_answer_is_named(
    bayesrec, camps_file, tmp_path, monkeypatch, offline, by_setting
):
    bayesrec("import", "ratings", camps_file)
    files = ["--ratings", camps_file, "--output", tmp_path / "model"] if offline else []
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        monkeypatch.setenv("BAYESREC_RAY_ADDRESS", address if by_setting else "")
        result = bayesrec("train", *files, *([] if by_setting else ["--ray", address]), status=1)
    assert f"No Ray cluster answers at {address}" in result.output


def test_a_port_that_stays_silent_is_given_up(monkeypatch):
    monkeypatch.setattr("training.cluster.ANSWER_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(InputError, match="timed out"), open_workers(None, address):
            pass


@pytest.mark.parametrize("address", ["6379", ":6379", "127.0.0.1:99999", "ray://127.0.0.1:1"])
def test_a_malformed_address_is_refused(address):
    with pytest.raises(InputError, match="HOST:PORT"), open_workers(None, address):
        pass


def test_without_ray_the_message_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(InputError, match=r"pip install \"\.\[ray\]"):
        open_workers(None, "127.0.0.1:1")
