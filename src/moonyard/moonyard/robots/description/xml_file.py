"""Reading a description's XML with limits on its size, and expanding xacro.

Errors are raised as ValueError, and the caller adds the file name.
"""

import json
import xml.etree.ElementTree as ET
from collections.abc import Mapping
from importlib import import_module
from itertools import count
from pathlib import Path
from typing import Any
from xml.parsers import expat

from moonyard.errors import describe
from moonyard.robots.description.files import MISSING_PACKAGE, FileResolver, missing_package
from moonyard.runtime.extras import require

MAX_BYTES = 10_000_000
MAX_ELEMENTS = 50_000
MAX_DEPTH = 100
MAX_EXPANDED = 20_000
"""The most elements and macro calls that xacro may process. It slows down as a document grows."""


def read_description(resolver: FileResolver, arguments: Mapping[str, str]) -> ET.Element:
    root = read_xml(resolver.description)
    if "xmlns:xacro" in root.attrib or any(part.tag.startswith("xacro:") for part in root.iter()):
        return _parse(_expand(resolver, arguments))
    return root


def read_xml(path: Path) -> ET.Element:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ValueError(f"cannot be read ({error.strerror}). Check the path.") from None
    if len(content) > MAX_BYTES:
        raise ValueError(f"is over {MAX_BYTES:,} bytes. Is it the right file?")
    # An editor that saves as UTF-16 leaves the declaration saying UTF-8.
    encoding = json.detect_encoding(content)
    return _parse(content if encoding == "utf-8" else content.decode(encoding))


def _parse(content: str | bytes) -> ET.Element:
    """Parse XML as ROS and Gazebo do, without namespaces or entities.

    A prefix is treated as part of the name, whether or not it is declared.
    """
    parser, builder, elements, depth = expat.ParserCreate(), ET.TreeBuilder(), count(1), 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if next(elements) > MAX_ELEMENTS or depth > MAX_DEPTH:
            raise ValueError(
                f"holds over {MAX_ELEMENTS:,} elements or {MAX_DEPTH} levels. Simplify it."
            )
        builder.start(tag, attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    def declare(*_: Any) -> None:
        raise ValueError("declares XML entities or defaults. Write them out, or use xacro.")

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.buffer_text = builder.data, True
    parser.EntityDeclHandler = parser.AttlistDeclHandler = declare
    try:
        parser.Parse(content.lstrip(), True)
    except (expat.ExpatError, LookupError) as error:
        raise ValueError(f"is not valid XML: {error}.") from None
    return builder.close()


def _expand(resolver: FileResolver, arguments: Mapping[str, str]) -> str:
    from unittest.mock import patch
    from xml.dom import minidom

    xacro = require("xacro", "robots", str(resolver.description))
    handle_element, elements = xacro.handle_macro_call, count(1)

    missing: list[str] = []

    def find(package: str) -> str:
        for folder in resolver.folders(package):
            return str(folder)
        # The package matters only if a file in it is needed, which one for a plugin is not.
        return f"{MISSING_PACKAGE}{package}"

    def parse(_: None, filename: str) -> Any:
        if package := missing_package(filename):
            missing.append(package)  # It goes on without the file, to find the others too.
            return minidom.parseString("<robot/>")
        try:
            return minidom.parseString(ET.tostring(read_xml(Path(filename))))
        except (ValueError, expat.ExpatError) as error:
            raise ValueError(f"{filename}: {error}") from None

    def counted(*call: Any) -> Any:
        if next(elements) > MAX_EXPANDED:
            raise ValueError(f"it expands to over {MAX_EXPANDED:,} elements. Simplify it.")
        return handle_element(*call)

    # xacro has no hooks, so it is patched. Unpatched, it finds only installed packages, reads files
    # in the locale's encoding, and has no limit on expansion.
    with (
        patch.object(import_module("xacro.substitution_args"), "_eval_find", find),
        patch.multiple(xacro, parse=parse, handle_macro_call=counted),
    ):
        try:
            document = xacro.process_file(str(resolver.description), mappings=dict(arguments))
        except Exception as error:
            reason = _xacro_reason(error)
            missing += filter(None, [missing_package(f"{reason} {getattr(error, 'filename', '')}")])
            if not missing:
                raise ValueError(f"xacro failed: {reason:.500}.") from None
    if len(names := [f"'{name}'" for name in dict.fromkeys(missing)]) > 1:
        reason = f"packages {', '.join(names)} were not found. Name their folders under `packages`"
        raise ValueError(f"xacro failed: {reason:.500}.")
    if names:
        reason = f"package {names[0]} was not found. Name its folder under `packages`"
        raise ValueError(f"xacro failed: {reason}.")
    return str(document.toxml())


def _xacro_reason(error: BaseException) -> str:
    """Return the text of a nested xacro error, without wrappers that only repeat the inner one."""
    inner = getattr(error, "exc", None)
    if isinstance(error, RecursionError):
        return "a macro or an include calls itself without end"
    if not isinstance(inner, BaseException):
        return describe(error)
    own = str(error.args[0] or "")
    parts = ("" if "<class" in own else own, _xacro_reason(inner), getattr(error, "suffix", ""))
    return " ".join(" ".join(filter(None, parts)).split())
