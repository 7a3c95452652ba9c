"""Reads contacts and joint wrenches from Gazebo. This module runs in the child process.

Gazebo's Python bindings have no access to contacts, and cannot convert a joint's wrench. Its topics
would deliver both late, from another thread, and conda-forge's Harmonic has no bindings for them.
So this module calls four functions of Gazebo's own C++ library, and returns serialized messages.
"""

import ctypes
import tempfile
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from moonyard.engines.gazebo import bindings
from moonyard.engines.gazebo.server import Server, find_model, sim
from moonyard.errors import EngineError

POINTER, ID = ctypes.c_void_p, ctypes.c_uint64
WORD = ctypes.sizeof(POINTER)
PROTOTYPE_WORLD = """<sdf version="1.9"><world name="prototype">
<gz:policies xmlns:gz="http://gazebosim.org/schema">
<include_server_config_plugins>false</include_server_config_plugins></gz:policies>
<plugin filename="gz-sim-contact-system" name="gz::sim::systems::Contact"/>
<model name="model"><static>true</static><link name="link">
<collision name="ball"><geometry><sphere><radius>1</radius></sphere></geometry></collision>
<sensor name="sensor" type="contact"><contact><collision>ball</collision></contact></sensor>
</link></model></world></sdf>"""

_library = ctypes.PyDLL(sim.__file__)


def _function(symbol: str, result: Any, *arguments: Any) -> Any:
    """Return a C++ function of Gazebo or of a library that it links to, by its mangled name."""
    try:
        function = _library[symbol]
    except AttributeError:
        raise EngineError(f"this build of Gazebo lacks {symbol}. {bindings.advice()}") from None
    function.restype, function.argtypes = result, arguments
    return function


def _method(name: str, parameters: str, result: Any, *arguments: Any) -> Any:
    """Return a method of `EntityComponentManager`, which takes the manager and an entity first."""
    version = f"v{bindings.SIM_VERSIONS[bindings.release()]}"
    scope = f"2gz3sim{len(version)}{version}22EntityComponentManager"
    return _function(f"_ZN{scope}{len(name)}{name}E{parameters}", result, POINTER, ID, *arguments)


def _type_id(name: str) -> int:
    """Return a component's type id, which is the 64-bit FNV-1a hash of its registered name."""
    value = 0xCBF29CE484222325
    for byte in f"gz_sim_components.{name}".encode():
        value = (value ^ byte) * 0x100000001B3 % 2**64
    return value


CONTACTS, WRENCH = _type_id("ContactSensorData"), _type_id("JointTransmittedWrench")
_find = _method("ComponentImplementation", "mm", POINTER, ID)
_remove = _method("RemoveComponent", "mRKm", ctypes.c_bool, ctypes.POINTER(ID))
_create = _method(
    "CreateComponentImplementation",
    "mmPKNS1_10components13BaseComponentE",
    ctypes.c_bool,
    ID,
    POINTER,
)
_serialize = _function(
    "_ZNK6google8protobuf11MessageLite16SerializeToArrayEPvi",
    ctypes.c_bool,
    *(POINTER, POINTER, ctypes.c_int),
)
_SIZES = {
    kind: _function(f"_ZNK2gz4msgs{len(name)}{name}12ByteSizeLongEv", ctypes.c_size_t, POINTER)
    for kind, name in {CONTACTS: "Contacts", WRENCH: "Wrench"}.items()
}


def _address(ecm: Any) -> int | None:
    """Return the address of the C++ object in a pybind11 object, which follows Python's header."""
    return POINTER.from_address(id(ecm) + object.__basicsize__).value


def _message(manager: int | None, entity: int, kind: int) -> bytes:
    """Return the serialized message in an entity's component, or nothing if it has none."""
    if not (component := _find(manager, entity, kind)):
        return b""
    message = component + WORD  # A component is a pointer to its virtual table, and then its data.
    if not (size := _SIZES[kind](message)):
        return b""
    _serialize(message, buffer := (ctypes.c_char * size)(), size)
    return buffer.raw


@cache
def _prototype() -> tuple[Server, int]:
    """Return an empty contact component, with the server that owns it.

    Gazebo creates components only as copies. Its Contact system makes the first one in a world of
    its own, because that system would slow down every step of a real one.
    """
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "world.sdf")).write_text(PROTOTYPE_WORLD)
        server = Server(str(path), ["model"])
    ecm = server.run(1, lambda _: None)
    (collision,) = sim.Link(find_model(ecm, "model").link_by_name(ecm, "link")).collisions(ecm)
    if not (component := _find(_address(ecm), collision, CONTACTS)):
        raise EngineError(f"Gazebo's Contact system did not load. {bindings.advice()}")
    return server, component


def prepare() -> None:
    """Make what `enable_contacts` needs. Call it first, and not during another server's update."""
    _prototype()


def enable_contacts(ecm: Any, collisions: Iterable[int], enable: bool) -> None:
    """Make the physics record the contacts of some collisions in each update, or stop it."""
    manager, (_, prototype), kind = _address(ecm), _prototype(), ID(CONTACTS)
    for collision in collisions:
        if enable:
            _create(manager, collision, CONTACTS, prototype)
        else:
            _remove(manager, collision, kind)


def remove_local_velocities(ecm: Any, link: int) -> None:
    """Stop Gazebo computing a link's velocities in its own frame, which nothing reads."""
    for name in "LinearVelocity", "AngularVelocity":
        _remove(_address(ecm), link, ID(_type_id(name)))


def contacts(ecm: Any, collisions: Iterable[int]) -> bytes:
    """Return the contacts of some collisions in the last update, as one `gz.msgs.Contacts`."""
    manager = _address(ecm)
    return b"".join([_message(manager, collision, CONTACTS) for collision in collisions])


def joint_wrench(ecm: Any, joint: Any) -> bytes:
    """Return the `gz.msgs.Wrench` that a joint transmitted in the last update, in its own frame."""
    return _message(_address(ecm), joint.entity(), WRENCH)
