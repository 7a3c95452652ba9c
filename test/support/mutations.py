"""Random edits of a file. Most keep its syntax, so that they reach what lies behind the parser."""

import json
import re
import struct

NUMBER = re.compile(rb"(?<![\w.])-?\d*\.?\d+(?:e-?\d+)?")
NAME = re.compile(rb'(?<=")[^"<>\n]*(?="[ />,:\]}\r\n])|(?<=>)[^<>\n]+(?=<)|(?<== )\S+')
ELEMENT = re.compile(rb"(?=(<([\w:]+)[^<>]*/>|<([\w:]+)\b[^<>]*(?<!/)>.*?</\3>))", re.DOTALL)
LINE = re.compile(rb"([^\n]*\n)")
NUMBERS = (
    b"0 -1 1 2 3 7 -0.0 0.5 1e-9 1e-320 1e5 1e9 1e308 -1e308 1e999 nan inf 1,5 x 4294967296".split()
)
NAMES = [b"", b" ", b"../x", b"a::b", b"::", b"__model__", b"world", "é\u202e".encode(), b"x" * 300]
VALUES = [None, True, -1, 0, 1, 2, 7, 0.5, 1e308, 2**32, "", "x", [], [0], [[0]], {}, float("nan")]


def _replace(content, rng, pattern, choices):
    if not (found := list(pattern.finditer(content))):
        return content
    match = rng.choice(found)
    return content[: match.start()] + rng.choice(choices) + content[match.end() :]


def number(content, rng):
    return _replace(content, rng, NUMBER, [*NUMBERS, b""])


def name(content, rng):
    """Taking another name from the same file makes cycles and duplicates."""
    return _replace(content, rng, NAME, rng.choice([NAMES, NAME.findall(content) or NAMES]))


def block(content, rng):
    """Remove an XML element or a line, repeat it, or put another in its place."""
    found = list(ELEMENT.finditer(content)) or list(LINE.finditer(content))
    if not found:
        return content
    one, other = rng.choice(found), rng.choice(found)
    new = rng.choice([b"", 2 * one[1], other[1], one[1] + other[1]])
    return content[: one.start(1)] + new + content[one.end(1) :]


def raw(content, rng):
    """Cut the file short, or overwrite a few bytes."""
    at = rng.randrange(len(content) + 1)
    if rng.random() < 0.2:
        return content[:at]
    new = rng.choice([rng.randbytes(rng.randint(1, 4)), b"\xff" * 4, bytes(4)])
    return content[:at] + new + content[at + len(new) :]


def text(content, rng):
    for edit in rng.choices([number, name, block, raw], [5, 3, 3, 1], k=rng.choice([1, 1, 2, 3])):
        content = edit(content, rng)
    return content


def _places(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from _places(node[key])


def gltf(content, rng):
    tree = json.loads(content)
    for _ in range(rng.choice([1, 1, 2, 3])):
        places = list(_places(tree))
        (node, key), (other, other_key) = rng.choice(places), rng.choice(places)
        if rng.random() < 0.25:
            del node[key]
        else:
            value = rng.choice(VALUES) if rng.random() < 0.8 else other[other_key]
            node[key] = json.loads(json.dumps(value))
    return json.dumps(tree).encode()


def glb(content, rng):
    (length,) = struct.unpack_from("<I", content, 12)
    tree, rest = content[20 : 20 + length], content[20 + length :]
    if (draw := rng.random()) < 0.1:
        return raw(content, rng)
    if draw < 0.3:
        return content[: 20 + length] + raw(rest, rng)
    tree = gltf(tree, rng)
    tree += b" " * (-len(tree) % 4)
    sizes = struct.pack("<II", 20 + len(tree) + len(rest), len(tree))
    return content[:8] + sizes + b"JSON" + tree + rest
