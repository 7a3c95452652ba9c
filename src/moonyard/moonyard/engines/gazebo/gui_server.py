"""A static world with Gazebo's GUI attached. This module runs in the child process."""

import subprocess
from collections.abc import Mapping, Sequence
from typing import Any

from moonyard.engines.gazebo import bindings
from moonyard.engines.gazebo.render_server import RenderServer
from moonyard.errors import EngineError

WORLD = "/world/moonyard"


def _message(module: str, name: str) -> Any:
    return getattr(bindings.load("msgs", f".{module}_pb2"), name)


class GuiServer(RenderServer):
    def load(self, path: str, props: Sequence[str] = ()) -> None:
        super().load(path)
        self._scenery = {"ground": "model", "rocks": "model", "sun": "light"}
        self._scenery |= dict.fromkeys(props, "model")
        self.set_poses({})
        self._gui = subprocess.Popen(["gz", "sim", "-g"])

    def refresh(self, poses: Mapping[str, Sequence[float]]) -> bool:
        """Move the models to `poses`, and return whether the window is still open."""
        self.set_poses(poses)
        if status := self._gui.poll():
            raise EngineError(f"Gazebo's GUI ended with status {status}.")
        return status is None

    def exchange(self, scenery: Mapping[str, tuple[str, str]], eye: Sequence[float]) -> None:
        """Replace the scenery, and move the GUI's camera to the pose `eye`.

        `scenery` maps each name to a kind ("model" or "light") and an SDF document.
        """
        entity, factory = _message("entity", "Entity"), _message("entity_factory", "EntityFactory")
        for name, kind in self._scenery.items():
            self._request(f"{WORLD}/remove", entity(name=name, type=kind.upper()))
        for _, document in scenery.values():
            self._request(f"{WORLD}/create", factory(sdf=document))
        self._scenery = {name: kind for name, (kind, _) in scenery.items()}
        self.set_poses({})
        position, orientation = (
            dict(zip("xyzw", part, strict=False)) for part in (eye[:3], eye[3:])
        )
        view = _message("gui_camera", "GUICamera")(
            pose={"position": position, "orientation": orientation}
        )
        self._request("/gui/move_to/pose", view)

    def _request(self, service: str, request: Any) -> None:
        self._node.request(service, request, type(request), _message("boolean", "Boolean"), 500)
