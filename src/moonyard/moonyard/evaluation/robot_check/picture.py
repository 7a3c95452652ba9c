"""A picture of a robot's colliders from three sides, with its centre of mass, sensors and tool."""

from dataclasses import replace
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from moonyard.pose import Pose
from moonyard.rendering.renderer import RenderScene
from moonyard.robots import Model, Robot
from moonyard.robots.sensors import frame
from moonyard.state import BodyState
from moonyard.world import World
from moonyard.world.camera import Camera, Lens

LENS = Lens(480, 480, 30)
VIEWS = {
    "from the front left": (1, 0.8, 0.55),
    "from the right": (0, -1, 0.06),
    "from above": (0, -0.02, 1),
}
DRIVEN, FREE, FIXED = (0.9, 0.4, 0.08), (0.15, 0.45, 0.9), (0.75, 0.75, 0.75)
LEGEND = "Colliders: orange links are driven, blue ones move freely, and grey ones are fixed to the base."
LEGEND += " A red line shows where a sensor looks."

Points = dict[str, np.ndarray]


def picture(world: World, robot: Robot, body: BodyState) -> Image.Image:
    """Draw a robot in the state `body`."""
    model, links = _coloured(robot), robot.model.link_poses(body.pose, body.joint_positions)
    points = body.pose.transform(model.outline(links, body.joint_positions))
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    distance = 4.2 * float(np.linalg.norm(points - centre, axis=1).max())
    marks = {name: links[frame(name)].position for name in robot.settings.sensors.mounted()}
    marks["centre of mass"] = body.pose.transform(model.inertial_at(body.joint_positions).centre)
    marks |= {"tool": robot.arm.tool(body).position} if robot.has("arm") else {}
    looks = {
        k: links[frame(k)].transform(np.array([distance / 25, 0, 0]))
        for k in robot.settings.sensors.mounted()
    }
    appearance = world.settings.appearance.model_copy(update={"ambient": 0.8, "photometry": "sand"})
    sun = world.settings.sun.model_copy(
        update={"elevation": 55.0, "azimuth": -35.0, "irradiance": 330.0}
    )
    lit = replace(
        world, settings=world.settings.model_copy(update={"appearance": appearance, "sun": sun})
    )
    sheet = Image.new("RGB", (len(VIEWS) * LENS.width, LENS.height + 24))
    for index, (title, direction) in enumerate(VIEWS.items()):
        eye = centre + distance * np.divide(direction, np.linalg.norm(direction))
        camera = Camera(Camera.looking(eye, centre).pose, LENS)
        view = Image.fromarray(RenderScene(lit, [(model, body)]).render(camera).rgb)
        _annotate(view, title, camera.pose, marks, looks)
        sheet.paste(view, (index * LENS.width, 0))
    ImageDraw.Draw(sheet).text((8, LENS.height + 4), LEGEND, font_size=14)
    return sheet


def _coloured(robot: Robot) -> Model:
    """Return the model with each link's colliders as its visuals, coloured by how the link moves."""
    links, coupled = [], robot.body("", Pose()).model
    for link in robot.model.links:
        moving = [joint for joint in coupled.ancestry(link.name) if joint.kind != "fixed"]
        colour = FIXED
        if moving:
            last = moving[-1]
            colour = (
                DRIVEN if (last.mimic.joint if last.mimic else last.name) in robot.motors else FREE
            )
        links.append(
            replace(link, visuals=tuple(replace(one, colour=colour) for one in link.collisions))
        )
    return robot.model.with_links(links)


def _annotate(view: Image.Image, title: str, eye: Pose, marks: Points, looks: Points) -> None:
    draw = ImageDraw.Draw(view)
    style: dict[str, Any] = {"font_size": 14, "stroke_width": 2, "stroke_fill": "black"}
    draw.text((8, 6), title, **style)
    rows: list[float] = []

    def pixel(position: np.ndarray) -> tuple[float, ...]:
        ahead, left, up = eye.inverse().transform(np.array(position))
        return tuple(np.array(view.size) / 2 - LENS.focal_length * np.array([left, up]) / ahead)

    for name, position in marks.items():
        x, y = dot = pixel(position)
        if name in looks:
            draw.line([dot, pixel(looks[name])], "red", 3)
        draw.ellipse((x - 4, y - 4, x + 4, y + 4), fill="yellow", outline="black")
        while any(abs(y - row) < 14 for row in rows):  # keeps the labels apart
            y += 4
        rows.append(y)
        draw.line([dot, (x + 8, y)], "yellow")
        draw.text((x + 8, y - 8), name, fill="yellow", **style)
