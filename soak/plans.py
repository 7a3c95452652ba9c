"""The long runs of short episodes, each in a new world."""

from typing import NamedTuple

STEPS = 5


class Plan(NamedTuple):
    engine: str
    task: str
    scenario: str
    episodes: int
    envs: int = 0
    """Of a vector environment with two workers. 0 is a single environment."""
    kills: int = 0
    stops: int = 0
    """Each costs a time-out."""

    @property
    def section(self) -> str:
        """A run without faults keeps its processes, and so shows whether they grow."""
        return "kills" if self.kills else "memory"

    @property
    def title(self) -> str:
        vector = f", {self.envs} envs" if self.envs else ""
        return f"{self.engine}{vector}: {self.task} in {self.scenario}"


PLANS = [
    Plan("ros", "Navigate", "moon_mare", 60, kills=5, stops=2),
    Plan("ros", "Rendezvous", "orbit", 40, envs=2, kills=3),
    Plan("gazebo", "Navigate", "mars_plains", 100, kills=6, stops=1),
    Plan("gazebo", "Fly", "mars_dunes", 200, envs=2, kills=8, stops=1),
    Plan("mujoco", "Navigate", "moon_crater_field", 3600, envs=8, kills=30, stops=1),
    Plan("mujoco", "DebrisCapture", "orbit", 1000, envs=8, kills=10),
    Plan("ros", "Navigate", "flat", 200),
    Plan("gazebo", "Navigate", "moon_mare", 400),
    Plan("mujoco", "Navigate", "moon_mare", 1400),
    Plan("mujoco", "Rendezvous", "orbit", 1400, envs=8),
]
