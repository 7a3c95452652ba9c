"""Building blocks of the HTML reports. Each report is one file with its images embedded."""

import base64
import xml.etree.ElementTree as ET
from collections.abc import Iterable

from moonyard.storage.xmltree import add

STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 76rem; margin: 2rem auto; padding: 0 1rem }
th { text-align: left; font-weight: normal; color: #555; padding-right: 2rem; white-space: pre }
img { max-width: 100%; margin: 1.5rem 0 }
"""


def new_page(title: str, style: str = "") -> tuple[ET.Element, ET.Element]:
    """Create a page, and return its html and body elements."""
    html = ET.Element("html", lang="en")
    add(add(html, "head", {"title": title, "style": STYLE + style}), "meta", charset="utf-8")
    return html, add(html, "body", {"h1": title})


def add_table(parent: ET.Element, rows: Iterable[tuple[str, str]]) -> None:
    table = add(parent, "table")
    for name, value in rows:
        add(table, "tr", {"th": name, "td": value})


def add_image(parent: ET.Element, image: bytes, kind: str, description: str) -> None:
    source = f"data:image/{kind};base64,{base64.b64encode(image).decode()}"
    add(parent, "img", src=source, alt=description)


def page_bytes(html: ET.Element) -> bytes:
    return b"<!doctype html>\n" + ET.tostring(html, method="html")
