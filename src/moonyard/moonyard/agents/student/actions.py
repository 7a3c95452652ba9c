"""The network that maps the memory's summary to an action."""

from itertools import combinations

import torch
from torch import Tensor, nn
from torch.nn import functional

from moonyard.agents.student.weights import StudentHeader

THING, HIDDEN = 64, 192


class ActionNetwork(nn.Module):
    """Describes each thing relative to the robot and to the anchors, and pools over the things."""

    def __init__(self, header: StudentHeader) -> None:
        super().__init__()
        self._categories = len(header.categories)
        points = 2 + sum(category.is_single for category in header.categories)
        pairs = points * (points - 1) // 2
        self._pairs = [list(ends) for ends in zip(*combinations(range(points), 2), strict=True)]
        self.things = nn.Sequential(
            nn.Linear(6 * (pairs + points) + self._categories + 2, THING),
            *(nn.ReLU(), nn.Linear(THING, THING), nn.ReLU()),
        )
        self.layers = nn.Sequential(
            *(nn.Linear(THING + pairs * (pairs + 5) + points + 2, HIDDEN), nn.ReLU()),
            *(nn.Linear(HIDDEN, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, HIDDEN), nn.ReLU()),
            nn.Linear(HIDDEN, 2),
        )

    def forward(self, things: Tensor, anchors: Tensor, turned: Tensor, sides: Tensor) -> Tensor:
        """Return a speed and a turn rate for each of a batch of summaries.

        Where `sides` is -1 the scene is mirrored, and the action is mirrored back. The network is
        told so, which lets it share what is symmetric and still learn a driver's favourite side.
        """
        places = torch.complex(things[..., 0], things[..., 1] * sides[:, None])
        points = functional.pad(
            torch.complex(anchors[..., 0], anchors[..., 1] * sides[:, None]), (1, 0)
        )
        starts, ends = (points[:, one] for one in self._pairs)
        ways = (ends - starts).sgn()
        # The frames are at the robot and each anchor, and between each two along the line that joins them.
        origins = torch.cat([points, starts], 1)
        axes = torch.cat([torch.ones_like(points[:, :1]), ways[:, : anchors.shape[1]], ways], 1)
        described = _described((places[..., None] - origins[:, None]) * axes.conj()[:, None])
        kinds = functional.one_hot(things[..., 4].long(), self._categories)
        encoded = self.things(torch.cat([described, things[..., 2:4], kinds], -1))
        first, second = torch.triu_indices(ways.shape[1], ways.shape[1], 1)
        features = [
            (encoded * (things[..., 2:3] > 0)).amax(1),
            _described(ends - starts),
            2 * torch.view_as_real(ways[:, first] * ways[:, second].conj()).flatten(1),
            anchors[..., 2],
            torch.stack(
                [4 * turned.clamp(max=1.2), torch.cos(4 * torch.pi * turned.clamp(max=1)), sides], 1
            ),
        ]
        return self.layers(torch.cat(features, 1)) * torch.stack([sides.abs(), sides], 1)


def _described(places: Tensor) -> Tensor:
    """Return six features for each place along the last axis, which are finest near the origin."""
    distances = places.abs()[..., None]
    parts = torch.view_as_real(places.sgn()), torch.view_as_real(places).tanh()
    return 2 * torch.cat([*parts, distances / 6, 1 / (distances + 0.5)], -1).flatten(-2)
