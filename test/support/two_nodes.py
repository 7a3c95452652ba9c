"""A two-node Ray cluster on loopback, as a program.

It prints its address. The line "kill" ends the second node, and the end of input ends the rest.
"""

import sys

import psutil
from ray._private.node import Node
from ray.cluster_utils import Cluster

# Even with usage statistics off, the head's dashboard process would ask cloud metadata services
# which provider it runs on. Nothing here needs that process.
Node.start_api_server = lambda *_, **__: None

SMALL = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "object_store_memory": 100 * 2**20}
HASTY = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 500}

cluster = Cluster()
try:
    cluster.add_node(include_dashboard=False, _system_config=HASTY, **SMALL)
    second = cluster.add_node(**SMALL)
    print(cluster.address, flush=True)
    for _ in sys.stdin:
        raylet = psutil.Process(second.all_processes["raylet"][0].process.pid)
        for process in [*raylet.children(recursive=True), raylet]:  # at once, as a power cut would
            process.kill()
        cluster.remove_node(second, allow_graceful=False)
        print("killed", flush=True)
finally:
    cluster.shutdown()
