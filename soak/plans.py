"""The long runs of episodes, each in a new world."""

from typing import NamedTuple


class Plan(NamedTuple):
    engine: str
    task: str
    scenario: str
    """Empty for the task's own."""
    episodes: int
    agent: str = ""
    """An agent's name, or empty for a constant action. A vector takes only "pretrained"."""
    envs: int = 0
    """The size of a vector environment with two workers. 0 is a single environment."""
    kills: int = 0
    stops: int = 0
    """Each of these costs a timeout."""
    time_limit: float | None = None
    """In seconds, in place of the task's. Short episodes show what each reset leaks."""

    @property
    def section(self) -> str:
        """A run without faults keeps its processes, and so shows whether they grow."""
        return "kills" if self.kills else "memory"

    @property
    def title(self) -> str:
        vector = f", {self.envs} envs" if self.envs else ""
        place = f" in {self.scenario}" if self.scenario else ""
        length = f", for {self.time_limit:g} s" if self.time_limit else ""
        return (
            f"{self.engine}{vector}: {self.task}{place}, {self.agent or 'constant action'}{length}"
        )


PLANS = [
    Plan("ros", "Navigate-v0", "moon_mare", 30, "expert", kills=5, stops=2),
    Plan("ros", "Landing-v0", "", 20, envs=2, kills=3),
    Plan("gazebo", "Navigate-v0", "mars_plains", 60, "expert", kills=6, stops=1),
    Plan("gazebo", "Excavate-v0", "", 6, "expert", kills=3),
    Plan("gazebo", "Walk-v0", "", 8, "pretrained", envs=2, kills=3),
    Plan("gazebo", "Fly-v0", "mars_dunes", 60, envs=2, kills=8, stops=1),
    Plan("mujoco", "Navigate-v0", "", 1200, "pretrained", envs=8, kills=30, stops=1),
    Plan("mujoco", "Navigate-v1", "", 400, "pretrained", envs=8, kills=15),
    Plan("mujoco", "Walk-v0", "", 100, "pretrained", envs=8, kills=6),
    Plan("mujoco", "DebrisCapture-v0", "", 300, envs=8, kills=10),
    Plan("ros", "Navigate-v0", "flat", 200, time_limit=0.5),
    Plan("gazebo", "Navigate-v0", "moon_mare", 400, time_limit=0.5),
    Plan("mujoco", "Navigate-v0", "moon_mare", 1400, time_limit=0.5),
    Plan("mujoco", "Rendezvous-v0", "", 1400, envs=8, time_limit=0.5),
    Plan("mujoco", "Navigate-v1", "", 240, "expert"),
    Plan("mujoco", "Excavate-v0", "", 60, "expert"),
]
