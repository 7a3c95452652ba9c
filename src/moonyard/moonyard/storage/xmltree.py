"""Building XML as an element tree, so that names and values are always escaped."""

import re
import xml.etree.ElementTree as ET
from collections.abc import Mapping
from typing import Any

import numpy as np

FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
"""Characters that XML cannot represent, but that a folder's name or a description may hold."""


def add(parent: ET.Element, tag: str, content: Any = None, /, **attributes: str) -> ET.Element:
    """Append an element. A mapping as content becomes child elements; anything else, text."""
    element = ET.SubElement(parent, tag, {name: text(value) for name, value in attributes.items()})
    if isinstance(content, Mapping):
        for name, value in content.items():
            add(element, name, value)
    elif content is not None:
        element.text = text(content)
    return element


def text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list | tuple | np.ndarray):
        return " ".join(map(text, value))
    return FORBIDDEN.sub("\ufffd", value) if isinstance(value, str) else str(value)


def serialize(root: ET.Element) -> bytes:
    ET.indent(root)
    return bytes(ET.tostring(root, encoding="utf-8", xml_declaration=True)) + b"\n"
