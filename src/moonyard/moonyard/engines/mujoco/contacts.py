"""Reads the contacts on robots from MuJoCo."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from moonyard.engines.mujoco.bodies import link_names
from moonyard.robots import Body
from moonyard.runtime.compiled import compiled
from moonyard.state import GROUND, ROCK, SELF, Contact, LazyContacts


class ContactReader:
    def __init__(self, model: Any, bodies: Mapping[str, Body], props: Mapping[int, str]) -> None:
        """`bodies` maps MuJoCo names to robots, and `props` maps MuJoCo bodies to props' names."""
        self._geom_bodies: list[int] = model.geom_bodyid.tolist()
        self._owners = {0: GROUND, **props}
        """What a contact calls each MuJoCo body. Those that are missing are rocks."""
        self._links: list[dict[int, str]] = []
        for name, body in bodies.items():
            named = link_names(name, body.model).items()
            links = {model.body(own).id: k for k, own in named if k not in body.model.bare_frames}
            self._owners |= dict.fromkeys(links, body.name)
            self._links.append(links)

    def read(self, data: Any) -> list[Sequence[Contact]]:
        """Return each robot's contacts in the last physics step."""
        if not data.ncon:
            return [()] * len(self._links)
        found = data.contact
        rows = _rows(
            found.geom, found.pos, found.frame, found.dim, found.efc_address, data.efc_force
        )
        return [LazyContacts(self._decode, rows, links) for links in self._links]

    def _decode(self, rows: np.ndarray, links: Mapping[int, str]) -> list[Contact]:
        contacts = []
        for row, geoms in enumerate(rows[:, :2].astype(int).tolist()):
            first, second = self._geom_bodies[geoms[0]], self._geom_bodies[geoms[1]]
            if second in links:
                name = SELF if first in links else self._owners.get(first, ROCK)
                contacts.append(Contact(links[second], name, rows[row, 2:5], rows[row, 5:]))
            if first in links:
                name = SELF if second in links else self._owners.get(second, ROCK)
                contacts.append(Contact(links[first], name, rows[row, 2:5], -rows[row, 5:]))
        return contacts


@compiled
def _rows(
    geoms: np.ndarray,
    positions: np.ndarray,
    frames: np.ndarray,
    sizes: np.ndarray,
    addresses: np.ndarray,
    forces: np.ndarray,
) -> np.ndarray:
    """Return the two geoms, the position and the force on the second of each pressing contact."""
    rows, count = np.zeros((len(addresses), 8)), 0
    for k, address in enumerate(addresses):
        if address >= 0 and forces[address] > 0:
            rows[count, 0], rows[count, 1] = geoms[k, 0], geoms[k, 1]
            for i in range(3):
                rows[count, 2 + i] = positions[k, i]
                for axis in range(min(sizes[k], 3)):
                    rows[count, 5 + i] += forces[address + axis] * frames[k, 3 * axis + i]
            count += 1
    return rows[:count]
