"""Plots the demo's worlds and trajectories, and saves its camera images."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from moonyard.agents.rollout import Rollout
from moonyard.rendering.maps import shaded_map
from moonyard.storage.folders import new_file
from moonyard.world import World

INK, TRACK, GOAL = "#e8e8e8", "#ffb830", "#4de08a"


@dataclass(frozen=True)
class DemoEpisode:
    instance: str
    world: World
    rollout: Rollout
    photo: np.ndarray
    """A camera image from the instance's first episode."""

    def summary(self) -> tuple[object, ...]:
        physics, rollout = self.world.settings.physics, self.rollout
        return (
            self.instance,
            rollout.seed,
            physics.gravity,
            physics.friction,
            rollout.duration,
            rollout.outcome,
        )


def save_pictures(rows: Sequence[Sequence[DemoEpisode]], folder: Path) -> tuple[Path, Path]:
    """Save a figure with a row for each instance, and one camera image. Return the two paths."""
    widths = [4 / 3] + [1] * len(rows[0])
    figure = Figure((3.4 * sum(widths), 3.8 * len(rows)), facecolor="#101012", layout="constrained")
    for axes, row in zip(
        figure.subplots(len(rows), len(widths), width_ratios=widths), rows, strict=True
    ):
        axes[0].imshow(row[0].photo)
        _label(axes[0], f"{row[0].instance}: camera, seed {row[0].rollout.seed}")
        for panel, drive in zip(axes[1:], row, strict=True):
            _draw_map(panel, drive)
    tracks, camera = folder.resolve() / "tracks.png", folder.resolve() / "camera.png"
    with new_file(tracks) as new:
        figure.savefig(new, dpi=110)
    with new_file(camera) as new:
        Image.fromarray(rows[0][0].photo).save(new)
    return tracks, camera


def _draw_map(axes: Axes, drive: DemoEpisode) -> None:
    rollout, physics, half = drive.rollout, drive.world.settings.physics, drive.world.size / 2
    axes.imshow(shaded_map(drive.world), extent=(-half, half, -half, half))
    axes.plot(*rollout.track[:, :2].T, color=TRACK, linewidth=1.8, marker="o", markevery=[0])
    axes.plot(*rollout.goal[:2], "*", color=GOAL, markersize=13, markeredgecolor="black")
    left, bottom = -0.93 * half, -0.93 * half
    axes.plot([left, left + 5], [bottom, bottom], color="white", linewidth=3)
    axes.text(left, bottom + 0.04 * half, "5 m", color="white", size=9)
    _label(
        axes,
        f"seed {rollout.seed}, g {physics.gravity:.2f}, μ {physics.friction:.2f}: "
        f"{rollout.outcome}",
    )


def _label(axes: Axes, title: str) -> None:
    axes.set_title(title, color=INK, size=11)
    axes.set_axis_off()
