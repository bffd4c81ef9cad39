"""A real Ray cluster on this machine, which talks to nothing but the loopback interface."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

NODE = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "object_store_memory": 2**30}


@contextmanager
def local_cluster(nodes: int = 2) -> Iterator[Any]:
    """Ray's `cluster_utils.Cluster`. Meanwhile, this process and its children have its token."""
    with TemporaryDirectory(prefix="ray") as folder, patch.dict(os.environ):
        os.environ.update(
            RAY_TMPDIR=folder,
            RAY_AUTH_MODE="token",
            RAY_AUTH_TOKEN=secrets.token_hex(),
            RAY_USAGE_STATS_ENABLED="0",
            RAY_worker_niceness="0",  # Ray would have its actors yield to every other process
            RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",  # on Linux too: take loopback as our address
        )
        from ray._private.authentication_test_utils import reset_auth_token_state
        from ray.cluster_utils import Cluster

        reset_auth_token_state()  # Ray reads its settings on import, which may have come before
        with (
            patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
            # Even with no dashboard or usage reports, it would ask cloud metadata addresses.
            patch("ray._private.node.Node.start_api_server"),
        ):
            cluster = Cluster()
            try:
                for _ in range(nodes):
                    cluster.add_node(**NODE, include_dashboard=False, no_monitor=True)
                yield cluster
            finally:
                cluster.shutdown()
