"""What rosdep installs is what the nodes import, and what is missing is named."""

import re
import sys
import xml.etree.ElementTree as ET

import pytest

from moonyard import EngineError
from moonyard.engines import make_engine
from support.processes import ROOT

KEYS = {"PIL": "python3-pil", "yaml": "python3-yaml"}
"""rosdep's, where they are not the module's name."""
OPTIONAL = {"simulation_interfaces", "nav2_msgs"}
"""These serve only users who have installed them, and so are not forced on the others."""


def test_every_import_of_the_nodes_is_in_package_xml_or_comes_from_pip():
    package = ROOT / "src/moonyard_ros"
    declared = {one.text for one in ET.parse(package / "package.xml").iter("exec_depend")}
    declared |= set(re.findall(r"^\w+", (ROOT / "requirements-jazzy.txt").read_text(), re.M))
    code = "".join(path.read_text() for path in package.glob("moonyard_ros/**/*.py"))
    imported = set(
        re.findall(r"^ *(?:from|import) (\w+)(?:[\w.]*$|[\w.]* import | as )", code, re.M)
    )
    outside = imported - sys.stdlib_module_names - {"moonyard_ros"} - OPTIONAL
    assert "rclpy" in outside
    assert {KEYS.get(name, name) for name in outside} <= declared


def test_a_missing_package_of_messages_is_taken_for_a_missing_ros(monkeypatch):
    monkeypatch.delitem(sys.modules, "moonyard_ros.client.engine", raising=False)
    monkeypatch.setitem(sys.modules, "geometry_msgs.msg", None)
    with pytest.raises(EngineError, match="engine 'ros' needs ROS 2"):
        make_engine("ros")


def test_the_image_has_what_the_launch_files_start_and_a_home_of_its_own():
    dockerfile = (ROOT / "docker/Dockerfile").read_text()
    needed = {
        one.text for one in ET.parse(ROOT / "src/moonyard_bringup/package.xml").iter("exec_depend")
    }
    in_every_base = {"launch", "launch_ros", "ros2launch", "moonyard_ros"}
    for package in needed - in_every_base:
        assert f"ros-jazzy-{package.replace('_', '-')}" in dockerfile.split()
    assert re.findall(r"^ENV HOME=(.*)", dockerfile, re.M)[-1:] == ["/home/moonyard"]
