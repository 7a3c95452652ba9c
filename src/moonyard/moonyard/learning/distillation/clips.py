"""Recorded images with a label for each cell, from which the detector learns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.spatial.transform import Rotation

from moonyard.agents.student.agent import OWN_MOTION
from moonyard.agents.student.sentences import Encoder
from moonyard.agents.student.viewpoint import Viewpoint
from moonyard.agents.student.weights import StudentHeader
from moonyard.datasets.recording.episode import Episode

SENTENCES = 8
"""The most sentences against which one image is scored."""
STILL = 0.08
"""An image is drawn in proportion to this, plus the radians turned since the last one."""


@dataclass(frozen=True, eq=False)
class Clip:
    """One episode. Arrays with a first axis of steps have a row for each action."""

    outcome: str
    images: np.ndarray
    motion: list[np.ndarray]
    """The steps' values of each of OWN_MOTION."""
    actions: np.ndarray
    owners: np.ndarray
    """The index of the referent that each cell shows, or -1, as [step, row, column]."""
    geometry: np.ndarray
    """What `Cells.geometry` should be."""
    categories: np.ndarray
    """The index of each referent's category."""
    instruction: np.ndarray
    """The tokens of the episode's own instruction."""
    sentences: dict[int, np.ndarray]
    """The tokens of each named referent's instructions, by the referent's index."""

    @classmethod
    def of(
        cls,
        episode: Episode,
        header: StudentHeader,
        viewpoint: Viewpoint,
        spans: dict[str, slice],
        encoder: Encoder,
    ) -> Self:
        count, labels, names = len(episode), episode.referents, [k.name for k in header.categories]
        examples = labels["instructions"]
        tokens = encoder([episode.instruction, *examples[examples != ""]]).astype(np.float16)
        tokens = tokens[:, : tokens.any(-1).sum(1).max()].copy()
        owners = (examples != "").nonzero()[0]
        poses, positions = episode.cameras[header.camera][:count], labels["positions"][:count]
        return cls(
            episode.outcome,
            episode.channels[header.cameras[0]][:count],
            [episode.channels["state"][:count, spans[name]] for name in OWN_MOTION],
            episode.actions,
            *label_cells(viewpoint.rays, poses, positions, labels["radii"]),
            np.array([names.index(name) for name in labels["categories"]]),
            tokens[:1],
            {int(index): tokens[1:][owners == index] for index in np.unique(owners)},
        )


def label_cells(
    rays: np.ndarray, poses: np.ndarray, positions: np.ndarray, radii: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return a Clip's `owners` and `geometry`. A cell shows the nearest sphere that its ray meets.

    Args:
        rays: Unit rays in the camera's frame, as [row, column, xyz].
        poses: The camera's position and quaternion at each step.
        positions: The referents' middles, as [step, referent, xyz].
        radii: Their radii.
    """
    turned = np.einsum("tij,yxj->tyxi", Rotation.from_quat(poses[:, 3:]).as_matrix(), rays)
    offsets = positions - poses[:, None, :3]
    ranges = np.linalg.norm(offsets, axis=2).clip(1e-3)
    # However small a thing is, it must cover the ray of some cell.
    least = 0.72 * np.linalg.norm(np.diff(rays, axis=1), axis=2).max()
    cosines = np.cos(np.arcsin((radii / ranges).clip(least, 0.9)))
    meets = (
        turned @ (offsets / ranges[..., None]).transpose(0, 2, 1)[:, None] > cosines[:, None, None]
    )
    nearest = np.where(meets, ranges[:, None, None], np.inf).argmin(-1)
    places = (offsets[..., :2] @ (1, 1j))[np.arange(len(poses))[:, None, None], nearest]
    angles = np.angle(places * (turned[..., :2] @ (1, -1j)))
    geometry = np.stack([np.log(abs(places).clip(0.05)), angles, np.log(radii)[nearest]], 1)
    return np.where(meets.any(-1), nearest, -1).astype(np.int16), geometry.astype(np.float16)


class Batch(NamedTuple):
    images: np.ndarray
    rays: np.ndarray
    tokens: np.ndarray
    """As [image, sentence, token, feature]."""
    referred: np.ndarray
    """The referent of each sentence, or -1 for a sentence that only pads the batch."""
    owners: np.ndarray
    categories: np.ndarray
    """The category's index in each cell, or -1."""
    geometry: np.ndarray


class ImageSampler:
    """Draws batches in which each episode is equally likely, however long it was."""

    def __init__(self, clips: Sequence[Clip], viewpoint: Viewpoint) -> None:
        self._clips, self._viewpoint = clips, viewpoint
        headings = (np.unwrap(np.angle(clip.motion[0] @ (1, 1j))) for clip in clips)
        self._sums = [np.cumsum(STILL + abs(np.diff(one, prepend=one[0]))) for one in headings]

    def __call__(self, count: int, rng: np.random.Generator) -> Batch:
        indices = rng.integers(len(self._clips), size=count)
        clips = [self._clips[index] for index in indices]
        length, width = np.max([clip.instruction.shape[1:] for clip in clips], axis=0)
        most = min(max(1, *(len(clip.sentences) for clip in clips)), SENTENCES)
        tokens, referred = np.zeros((count, most, length, width), "f2"), np.full((count, most), -1)
        rows = []
        for row, (index, clip) in enumerate(zip(indices, clips, strict=True)):
            step = self._sums[index].searchsorted(rng.uniform(0, self._sums[index][-1]))
            for column, referent in enumerate(rng.permutation(list(clip.sentences))[:most]):
                sentence = clip.sentences[referent][rng.integers(len(clip.sentences[referent]))]
                tokens[row, column, : len(sentence)], referred[row, column] = sentence, referent
            owners = clip.owners[step]
            kinds = np.where(owners < 0, -1, clip.categories[owners])
            rows.append(
                (clip.images[step], clip.motion[2][step], owners, kinds, clip.geometry[step])
            )
        images, up, *labels = map(np.array, zip(*rows, strict=True))
        return Batch(images, self._viewpoint.levelled(up)[0], tokens, referred, *labels)
