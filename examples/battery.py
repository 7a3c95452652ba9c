"""A task of one's own: Navigate on a battery. From the repository's root:

moonyard run Navigate-v0 --scenario examples/battery.yaml --episodes 5
"""

from collections.abc import Sequence
from typing import Any

from pydantic import PositiveFloat

from moonyard.seed import Seed
from moonyard.state import Moment
from moonyard.tasks import Navigate, Reading


class Battery(Navigate):
    """Drive to a goal before the battery is flat."""

    class Settings(Navigate.Settings):
        capacity: PositiveFloat = 800.0
        """Radians that the joints can turn, in all, on one charge."""

    def set_up(self, seed: Seed, others: Sequence[Any]) -> None:
        super().set_up(seed, others)
        self.charge = seed.child("charge").rng().uniform(0.7, 1)

    @classmethod
    def readings(cls, robot: Any) -> tuple[Reading, ...]:
        return (*super().readings(robot), Reading("charge", size=1, deviation=0.01))

    def measure(self, now: Moment) -> list[Any]:
        return [*super().measure(now), self.charge]

    def track(self, history: Sequence[Moment]) -> None:
        super().track(history)
        self.charge -= self.drain(history[-2], history[-1])

    def judge(self, history: Sequence[Moment]) -> str | None:
        return super().judge(history) or ("flat" if self.charge <= 0 else None)

    def shaping(self, before: Moment, now: Moment) -> dict[str, float]:
        return {**super().shaping(before, now), "energy": -5 * self.drain(before, now)}

    def drain(self, before: Moment, now: Moment) -> float:
        """The share of a full charge that one step takes."""
        turned = abs(now.body.joint_velocities).sum() * (now.time - before.time)
        return turned / self.settings.capacity
