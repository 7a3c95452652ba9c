"""Reading a description in any of the supported formats."""

import xml.etree.ElementTree as ET
from collections.abc import Callable, Mapping
from dataclasses import replace

from moonyard.robots.description import preprocess
from moonyard.robots.description.checks import checked_tree
from moonyard.robots.description.description import Description
from moonyard.robots.description.files import FileResolver
from moonyard.robots.description.inertia import with_valid_inertias
from moonyard.robots.description.report import Report
from moonyard.robots.description.sdf import read_sdf
from moonyard.robots.description.urdf import read_urdf
from moonyard.robots.description.xml_file import read_description


def _read_mjcf(root: ET.Element, resolver: FileResolver, report: Report) -> Description:
    from moonyard.robots.description.mjcf import read_mjcf  # MuJoCo is slow to import

    return read_mjcf(root, resolver, report)


READERS: dict[str, Callable[[ET.Element, FileResolver, Report], Description]] = {
    "robot": read_urdf,
    "sdf": read_sdf,
    "mujoco": _read_mjcf,
}


def load_description(
    resolver: FileResolver, arguments: Mapping[str, str], report: Report
) -> Description:
    """Read the resolver's description, with xacro's `arguments`, and find its meshes.

    The result is a tree of links, but is otherwise valid only if the report has no problems.

    Raises:
        MoonyardError: If not even a tree can be read. It names every problem found so far.
    """
    report.description = resolver.description
    try:
        root = read_description(resolver, arguments)
        if root.tag not in READERS:
            raise ValueError(
                f"starts with <{root.tag}>, where URDF has <robot>, SDF has <sdf> and MJCF has "
                "<mujoco>."
            )
        description = READERS[root.tag](root, resolver, report)
    except ValueError as error:
        report.fault(str(error))
        report.raise_problems()
    model = preprocess.without_outer_frames(checked_tree(description.model, report), report)
    model = preprocess.with_files(with_valid_inertias(model, report), resolver, report)
    return replace(description, model=model)
