"""Running programs as a user would, and watching what they leave behind."""

import os
import subprocess
import sys
import time
from pathlib import Path

import psutil

TESTS = Path(__file__).parent.parent
ROOT = TESTS.parent


def python(code, environment=(), **options):
    path = os.pathsep.join([str(TESTS), os.environ.get("PYTHONPATH", "")])
    variables = {**os.environ, "PYTHONPATH": path, **dict(environment)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-P", "-c", code], env=variables, **pipes, **options)


def output_of(code, **options):
    process = python(code, **options)
    out, errors = process.communicate()
    assert process.returncode == 0, errors
    return out.strip()


def cli(*arguments, **options):
    command = [sys.executable, "-P", "-c", "from moonyard.cli import main; main()"]
    return subprocess.run(
        [*command, *map(str, arguments)], capture_output=True, text=True, **options
    )


def descendants(pid=None):
    return psutil.Process(pid).children(recursive=True)


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def survivors(processes, patience=15.0):
    deadline = time.monotonic() + patience
    while (left := list(filter(is_alive, processes))) and time.monotonic() < deadline:
        time.sleep(0.05)
    return left
