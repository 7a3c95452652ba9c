"""The entry points of the package's executables."""

import signal
from functools import partial
from importlib import import_module


def _run(module: str) -> None:
    # The imports take seconds, during which Ctrl-C would otherwise print a traceback.
    usual = signal.signal(signal.SIGINT, signal.SIG_DFL)
    main = import_module(f"moonyard_ros.{module}").main
    signal.signal(signal.SIGINT, usual)
    main()


demo = partial(_run, "demo.__main__")
nav2_goals = partial(_run, "nodes.nav2_goals")
obstacles = partial(_run, "nodes.obstacles")
policy = partial(_run, "nodes.policy")
randomizer = partial(_run, "nodes.randomizer")
simulator = partial(_run, "nodes.simulator")
viewer = partial(_run, "nodes.viewer")
world_generator = partial(_run, "nodes.world_generator")
