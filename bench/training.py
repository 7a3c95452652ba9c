"""How fast one core steps vector environments and makes worlds, beside the first release."""

from collections.abc import Iterator

from releases import least_times
from table import Row, at_least

TARGETS = {"Navigate-v0": 3} | dict.fromkeys(
    ("Landing-v0", "Fly-v0", "Push-v0", "SampleCollection-v0", "PegInHole-v0"), 2
)
TARGETS |= dict.fromkeys(("DebrisCapture-v0", "Rendezvous-v0"), 2)


def rows() -> Iterator[Row]:
    for task, target in TARGETS.items():
        now, then = least_times("vector_times.py", (task,), rounds=2)
        gains = {key.split()[1]: then[key] / now[key] for key in now}
        yield Row(f"{task}, steps/s under the expert", 1 / now[f"{task} expert"])
        yield at_least(f"{task}, that over the first release's", gains["expert"], target)
        yield at_least(f"{task}, the same under random actions", gains["random"], target)
        if task == "Navigate-v0":
            yield Row(f"{task}, ms to a new world", 1000 * now[f"{task} reset"])
            yield at_least(f"{task}, the first release's time over that", gains["reset"], 3)
