"""A bucket or a blade, which digs loose soil. The robot's other parts move it."""

import math
from dataclasses import dataclass, replace
from typing import Annotated, Self

from pydantic import Field

from moonyard.config import Config
from moonyard.pose import Pose
from moonyard.robots.description.report import Report
from moonyard.robots.model import Body, Model, SoilTool
from moonyard.robots.parts.part import Part, require_metres
from moonyard.robots.sensors import Placement
from moonyard.state import BodyState

MAX_DEPTH = 10
"""The deepest that a bucket can be, in heights of its mouth."""


class BucketLayout(Placement):
    """The middle of the cutting edge. Its x axis runs along the plate and out over the edge.

    Its y axis runs along the edge. So `pitch` is the rake angle when the link is level: 0 for a flat
    floor, and 90 for an upright blade.
    """

    link: str | None = None
    """The link that digs. The default is the base link."""
    width: Annotated[float, Field(ge=0.05, le=5)]
    """The length of the cutting edge, in m."""
    height: Annotated[float, Field(ge=0.01, le=5)] = 0.3
    """The height of a blade or of a bucket's mouth, in m. Soil above it is left behind."""
    capacity: Annotated[float, Field(ge=0, le=20)] = 0.0
    """The volume that it holds, in m³. A blade holds none, and pushes what it cuts."""
    friction_angle: Annotated[float, Field(ge=0, le=45)] = 20.0
    """The angle of friction between the plate and soil, in degrees."""
    dump_angle: Annotated[float, Field(ge=20, le=170)] = 60.0
    """The downward tilt of the plate at which it has emptied, in degrees. It starts 20° before."""


class BucketSettings(Config):
    bucket: BucketLayout
    """A bucket or a blade that digs loose soil."""


@dataclass(frozen=True, eq=False)
class Bucket(Part):
    settings: BucketSettings
    tool: SoilTool

    Settings = BucketSettings
    name, section, noun = "bucket", "bucket", "a bucket"

    @classmethod
    def check_names(cls, settings: BucketSettings, model: Model, report: Report) -> None:
        links = [link.name for link in model.links]
        report.require("bucket.link", filter(None, [settings.bucket.link]), links)

    @classmethod
    def fit(cls, settings: BucketSettings, model: Model, report: Report) -> Self:
        own = settings.bucket
        angles = math.radians(own.friction_angle), math.radians(own.dump_angle)
        link = own.link or model.links[0].name
        require_metres("bucket.position", math.hypot(*own.position), model, report)
        if own.capacity > (most := MAX_DEPTH * own.width * own.height**2):
            reason = f"should be in m³, and at most {most:.2g} for its width and height."
            report.refuse("bucket.capacity", reason)
        return cls(settings, SoilTool(link, own.pose, own.width, own.height, own.capacity, *angles))

    def edge(self, model: Model, body: BodyState) -> Pose:
        """Return the pose of the middle of the cutting edge, in the world frame."""
        return model.link_pose(self.tool.link, body.pose, body.joint_positions) @ self.tool.pose

    def check_link(self, body: Body, report: Report) -> None:
        """Record a problem if the link is one that the soil cannot cut with."""
        joints = [one.name for one in body.model.ancestry(self.tool.link) if one.kind != "fixed"]
        if joints and joints[-1] in {wheel.joint for wheel in body.wheels}:
            report.refuse("bucket.link", "is a wheel, which cannot dig. Name another link.")
        if body.anchored and not joints:
            report.refuse("bucket.link", "is fixed to the world. Name a link that a joint moves.")

    @staticmethod
    def tilt(edge: Pose) -> float:
        """Return the angle by which the plate slopes down towards an edge, in radians."""
        return math.atan2(-edge.rotation[2, 0], edge.rotation[2, 2])

    def configure(self, body: Body) -> Body:
        return replace(body, tool=self.tool)
