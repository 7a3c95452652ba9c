"""Locks that tell the processes on one machine which namespaces are in use.

ROS discovery is too slow for this: it takes a second to find a node, and twenty to notice that one
was killed. Each lock is a Linux abstract socket, so it leaves no file and is released when its
holder exits. It is visible to exactly the processes that share a loopback interface, whatever their
user or TMPDIR.
"""

import hashlib
import os
import socket
import time


def claim(namespace: str, role: str, patience: float = 0.0) -> socket.socket | None:
    """Lock a role in a namespace, or return None if it is still taken after `patience` seconds.

    The lock is held until the returned socket is closed or this process exits.
    """
    lock, deadline = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM), time.monotonic() + patience
    while True:
        try:
            lock.bind(_address(namespace, role))
            return lock
        except OSError:
            if time.monotonic() >= deadline:
                lock.close()
                return None
            time.sleep(0.02)


def is_running(namespace: str, role: str = "simulator") -> bool:
    """Return whether a process on this machine holds the lock for a role in a namespace."""
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as probe:
        return probe.connect_ex(_address(namespace, role)) == 0


def _address(namespace: str, role: str) -> str:
    domain = int(os.environ.get("ROS_DOMAIN_ID") or 0)
    # The name is hashed because a socket address is limited to 107 bytes.
    digest = hashlib.sha256(f"{domain} {namespace} {role}".encode())
    return f"\0moonyard-{digest.hexdigest()}"
