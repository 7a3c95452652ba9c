"""Locks that tell the processes of one machine, at once and reliably, which namespaces are taken.

Discovery takes a second to find a node, and twenty to notice that one was killed. A lock is a name
among Linux's abstract sockets. So it is no file, it ends with its holder, and it is seen by just
those processes that share a loopback interface, whatever their user or TMPDIR.
"""

import hashlib
import os
import socket
import time


def claim(namespace: str, role: str, patience: float = 0.0) -> socket.socket | None:
    """A lock, held until it is closed or this process ends. None if another holds it."""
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
    """Whether a process on this machine holds a role in a namespace."""
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as probe:
        return probe.connect_ex(_address(namespace, role)) == 0


def _address(namespace: str, role: str) -> str:
    domain = int(os.environ.get("ROS_DOMAIN_ID") or 0)
    digest = hashlib.sha256(f"{domain} {namespace} {role}".encode())  # an address has 107 bytes
    return f"\0moonyard-{digest.hexdigest()}"
