"""The student's memory: the things that it has seen, tracked by dead reckoning.

Places are complex numbers, in metres. In the robot's frame they are ahead + i * left.
"""

import cmath
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from moonyard.agents.student.base import Odometer
from moonyard.agents.student.weights import Category

THRESHOLD = 0.4
"""The probability from which a cell counts as showing something."""
ACROSS, ALONG, ALONG_SHARE = 0.4, 0.3, 0.22
"""Two sightings are of one thing within these metres across and along the line of sight. Along it,
a share of the distance is added."""
DRIFT, RANGE_ERROR = 0.08, 0.08
"""The metres that a thing may move between sightings, and a sighting's error as a share of its distance."""
MAX_EVIDENCE, MISS = 8.0, 0.5
"""A sighting adds up to 1 to a track's evidence. An image that should show it and does not takes MISS."""
MAX_TRACKS = 20


class Votes(NamedTuple):
    """The detector's output for one image, with a value for each cell."""

    probabilities: np.ndarray
    """As [category, cell]."""
    offsets: np.ndarray
    """The place of the thing from the camera, along the robot's axes."""
    radii: np.ndarray
    matches: np.ndarray
    """The logit that the instruction refers to the thing."""
    eye: complex
    """The camera's place in the robot's frame."""
    azimuths: np.ndarray
    """The unit directions of the middle row of cells."""


class Summary(NamedTuple):
    """What the action network is told. In a batch, each array has one more axis in front."""

    things: np.ndarray
    """MAX_TRACKS rows of x, y, evidence, radius and the category's index. Unused rows are zero."""
    anchors: np.ndarray
    """Rows of x, y and confidence: the thing of each single category, and then the named one."""
    turned: np.ndarray
    """The range of headings that the robot has faced, in turns."""


@dataclass
class Track:
    category: int
    place: complex
    radius: float
    variance: float
    evidence: float
    match: float
    """The mean logit that the instruction refers to it."""
    looks: float
    """The total weight of the sightings in that mean."""

    def absorb(self, seen: "Track") -> None:
        variance = self.variance + DRIFT**2
        gain = variance / (variance + seen.variance)
        self.place += gain * (seen.place - self.place)
        self.radius += gain * (seen.radius - self.radius)
        self.variance, self.looks = (1 - gain) * variance, self.looks + seen.looks
        self.match += seen.looks / self.looks * (seen.match - self.match)
        self.evidence = min(self.evidence + seen.evidence, MAX_EVIDENCE)


def _gaps(offsets: np.ndarray, offset: complex) -> np.ndarray:
    """Return how far places are from another, where 1 is the tolerance. All are from the camera."""
    distance = abs(offset)
    errors = offsets * offset.conjugate() / distance - distance
    return np.hypot(errors.imag / ACROSS, errors.real / (ALONG + ALONG_SHARE * distance))


def sightings(votes: Votes) -> Iterator[Track]:
    """Group an image's cells into things, the surest first. Their places are from the camera."""
    categories, weights = votes.probabilities.argmax(0), votes.probabilities.max(0)
    left = np.flatnonzero(weights > THRESHOLD)
    while len(left):
        best = left[weights[left].argmax()]
        gaps = _gaps(votes.offsets[left], votes.offsets[best])
        is_same = (categories[left] == categories[best]) & ~(gaps > 1)
        cells, left = left[is_same], left[~is_same]
        shares, mass = weights[cells] ** 2 / (weights[cells] ** 2).sum(), weights[cells].sum()
        place, radius, match = (
            shares @ k[cells] for k in (votes.offsets, votes.radii, votes.matches)
        )
        variance, evidence = (RANGE_ERROR * abs(place)) ** 2, weights[best] * min(mass / 2, 1)
        yield Track(categories[best], place, radius, variance, evidence, match, min(mass, 8))


class Memory:
    def __init__(self, categories: Sequence[Category]) -> None:
        self._categories, self.odometer = categories, Odometer()
        self.tracks: list[Track] = []
        """Their places are in the odometer's frame."""
        self._turns: list[float] = []

    def forget_matches(self) -> None:
        """Call this when the instruction changes."""
        for track in self.tracks:
            track.match = track.looks = 0.0

    def update(self, votes: Votes) -> Summary:
        """Add an image that was taken at the odometer's pose."""
        heading, missed = self.odometer.heading, list(self.tracks)
        eye = self.odometer.position + heading * votes.eye
        for seen in sightings(votes):
            own = [track for track in self.tracks if track.category == seen.category]
            gaps = _gaps(np.array([track.place - eye for track in own]), heading * seen.place)
            seen.place = eye + heading * seen.place
            if own and gaps.min() < 1.3:
                own[gaps.argmin()].absorb(seen)
                missed = [track for track in missed if track is not own[gaps.argmin()]]
            else:
                self.tracks.append(seen)
        inner = heading * votes.azimuths[1:-1]
        pitch = abs(np.angle(votes.azimuths[1:] / votes.azimuths[:-1])).max()
        for track in missed:
            if (abs(np.angle((track.place - eye) / inner)) < pitch / 2).any():
                track.evidence -= MISS
        kept = sorted((k for k in self.tracks if k.evidence > 0), key=lambda k: -k.evidence)
        self.tracks = kept[: 2 * MAX_TRACKS]
        last = self._turns[-1] if self._turns else 0.0
        self._turns.append(last + math.remainder(cmath.phase(heading) / math.tau - last, 1))
        return self._summary()

    def _summary(self) -> Summary:
        def row(track: Track, weight: float) -> tuple[float, float, float]:
            place = (track.place - self.odometer.position) / self.odometer.heading
            return place.real, place.imag, weight

        things, anchors, none = np.zeros((MAX_TRACKS, 5), np.float32), [], (0.0, 0.0, 0.0)
        for values, track in zip(things, self.tracks, strict=False):
            values[:] = *row(track, track.evidence / MAX_EVIDENCE), track.radius, track.category
        for index, category in enumerate(self._categories):
            if category.is_single:
                best = next((k for k in self.tracks if k.category == index), None)
                anchors.append(row(best, best.evidence / MAX_EVIDENCE) if best else none)
        named = [track for track in self.tracks if self._categories[track.category].is_named]
        # A thing that was barely seen needs a better match.
        best = max(named, key=lambda k: k.match - 2 / (k.looks + 0.1), default=None)
        anchors.append(row(best, 0.55 + 0.45 * math.tanh(best.match / 2)) if best else none)
        turned = max(self._turns) - min(self._turns)
        return Summary(things, np.array(anchors, np.float32), np.array(turned, np.float32))
