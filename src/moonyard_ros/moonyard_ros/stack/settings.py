"""A stack file, which says how to start a program that speaks ROS 2, and what it may see."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, field_validator

from moonyard.config import Document, yamltext
from moonyard.errors import MoonyardError, suggest
from moonyard.robots import Robot
from moonyard_ros.topics.commands import continuous_topics
from moonyard_ros.topics.settings import TopicSettings

MIN_PACE, MAX_PACE = 0.01, 1000.0
Seconds = Annotated[float, Field(gt=0, le=3600)]
NAME = re.compile(r"/?[A-Za-z](_?[A-Za-z0-9])*(/[A-Za-z](_?[A-Za-z0-9])*)*")


def _check_name(name: str) -> str:
    if not NAME.fullmatch(name):
        raise ValueError(f"{name!r} is not the name of a ROS topic or service.")
    return name


Name = Annotated[str, Field(max_length=200), AfterValidator(_check_name)]


class StackSettings(TopicSettings):
    version: int = 1
    command: tuple[str, ...] = Field(min_length=1)
    """The program and its arguments. It runs in the stack file's folder."""
    pace: Literal["lockstep"] | float = "lockstep"
    """lockstep waits for a command at each control step. A number is a real-time factor."""
    privileged: bool = False
    """Whether the stack also gets the ground truth, the hazard map and the IMU's orientation."""
    reset: tuple[Name, ...] = ()
    """Services that prepare it for another episode. Without any, it is restarted instead."""
    wait_for: tuple[Name, ...] = ()
    """The topics on which every step needs a command. By default, one on any topic is enough."""
    estimate: Name = "odometry/filtered"
    """The topic of its pose estimate, if it publishes one."""
    command_rate: Annotated[float, Field(gt=0, le=1e4)] | None = None
    """The commands that it should send in a simulated second. The default is the control rate."""
    start_timeout: Seconds = 60.0
    """The seconds of wall time for its first command."""
    timeout: Seconds = 20.0
    """The seconds of wall time for each later command."""

    @field_validator("command", mode="before")
    @classmethod
    def _check_command(cls, value: Any) -> Any:
        if isinstance(value, str):
            raise ValueError(
                "should be a list of words, such as [ros2, launch, my_rover, my.launch.py]."
            )
        return value

    @field_validator("pace", mode="before")
    @classmethod
    def _check_pace(cls, value: Any) -> Any:
        try:
            if value == "lockstep" or MIN_PACE <= (value := float(value)) <= MAX_PACE:
                return value
        except (TypeError, ValueError):
            pass
        raise ValueError(
            f"should be lockstep, or a real-time factor from {MIN_PACE:g} to {MAX_PACE:g}."
        )


@dataclass(frozen=True)
class Stack:
    settings: StackSettings
    document: Document
    folder: Path
    environment: dict[str, str]
    """The variables of the user's shell. Those of a worker differ."""

    @classmethod
    def load(cls, source: str | os.PathLike[str]) -> "Stack":
        """Read a stack file, and raise MoonyardError if it is invalid or its program is missing."""
        if not (path := Path(source).expanduser()).is_file():
            raise MoonyardError(f"stack: there is no file '{source}'.")
        # Verbatim, so that a word such as 1.10 or `on` reaches the program as it was written.
        document = Document.parse(yamltext.read(path), str(source), verbatim=True)
        settings = document.validate(StackSettings, document.tree)
        folder, program = path.resolve().parent, settings.command[0]
        if not shutil.which(folder / program if os.sep in program else program):
            remedy = "Source its workspace first, or give its path from the stack file's folder."
            if " " in program:
                remedy = "Put a comma between the program and each of its arguments."
            raise document.error("command", f"there is no program '{program}'. {remedy}")
        if settings.planar_map_frame and not settings.privileged:
            raise document.error(
                "planar_map_frame", "needs `privileged: true`, as any true pose does."
            )
        return cls(settings, document, folder, dict(os.environ))

    def check(self, robot: Robot, period: float) -> None:
        """Raise MoonyardError if the stack does not suit a robot or a control period."""
        self.settings.check(period)
        known = continuous_topics(robot)
        for topic in self.wait_for - set(known):
            raise self.document.error(
                "wait_for", f"the robot takes no '{topic}'. {suggest(topic, known)}"
            )

    @property
    def wait_for(self) -> set[str]:
        return {topic.lstrip("/") for topic in self.settings.wait_for}

    @property
    def identity(self) -> list[Any]:
        """What a resumed evaluation must have in common with the one that it continues."""
        return ["stack", str(self.folder), self.settings.model_dump(exclude_defaults=True)]
