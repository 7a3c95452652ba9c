"""Reading and writing YAML, with size limits and a line number for each key."""

import json
import math
import re
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any

import yaml

from moonyard.config import values
from moonyard.config.values import DECIMAL_COMMA, MAX_BYTES, MAX_DEPTH, MAX_VALUES, Keys
from moonyard.errors import MoonyardError

NULLS = ("", "~", "null", "Null", "NULL")
TAGS = {
    f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "null", "seq", "map")
}
SPACING = re.compile(r"(?:^|(?<=[-:,\[{]))[ \xa0]+|(?<![ \xa0])[ \xa0]+(?=[#\]}\r]|$)", re.M)
"""Matches the spacing in which text copied from a web page may have no-break spaces."""
CURLY = re.compile("[\u2018-\u201e«].*[\u2018-\u201e»]")


def read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise MoonyardError(f"{path}: cannot be read ({error.strerror}). Check the path.") from None


def parse(text: str | bytes, source: str, verbatim: bool = False) -> tuple[Any, dict[str, str]]:
    """Parse YAML, and return its values and the `source:line` of each dotted key.

    `verbatim` leaves every value except null as the text that was written.
    """
    if len(text) > MAX_BYTES:
        raise MoonyardError(f"{source}: is over {MAX_BYTES:,} bytes. Is it the right file?")
    text = SPACING.sub(lambda spaces: " " * len(spaces[0]), _decoded(text, source))
    try:
        reader = _Reader(text, source, verbatim)
        root = reader.get_single_node()
    except yaml.MarkedYAMLError as error:
        line = f":{error.problem_mark.line + 1}" if error.problem_mark else ""
        reason = ", ".join(filter(None, (error.context, error.problem)))
        if error.context_mark and line != f":{error.context_mark.line + 1}":
            reason += f" (it began on line {error.context_mark.line + 1})"
        hint = " Use spaces, not tabs." if "'\\t'" in reason else ""
        raise MoonyardError(f"{source}{line}: is not valid YAML: {reason}.{hint}") from None
    except yaml.reader.ReaderError as error:
        raise _not_text(source, text[: error.position]) from None
    except (ValueError, OverflowError) as error:  # an escape that names no character
        raise MoonyardError(f"{source}: is not valid YAML: {error}.") from None
    return root and reader.value(root, ()), reader.places


def dump(tree: Mapping[str, Any], compact: bool = False) -> str:
    """Return YAML text that `parse` reads back as the same tree.

    `compact` writes each list or group that holds only plain values on one line.
    """
    style: dict[str, Any] = {"default_flow_style": None, "width": 120} if compact else {}
    return str(yaml.dump(dict(tree), Dumper=_Writer, sort_keys=False, **style))


def dump_value(value: Any) -> str:
    """Return one line of YAML that `parse` reads back as the same value.

    JSON is not used, because YAML misreads some of its escapes.
    """
    options: dict[str, Any] = {"default_flow_style": True, "width": math.inf}
    return str(yaml.dump([value], Dumper=_LineWriter, sort_keys=False, **options)).strip()[1:-1]


def _decoded(text: str | bytes, source: str) -> str:
    try:
        return text if isinstance(text, str) else text.decode(json.detect_encoding(text))
    except UnicodeDecodeError as error:
        raise _not_text(source, error.object[: error.start].decode("latin-1")) from None


def _not_text(source: str, before: str) -> MoonyardError:
    line = before.count("\n") + 1
    return MoonyardError(f"{source}:{line}: is not text in UTF-8 or UTF-16. Save it as UTF-8.")


class _Writer(yaml.SafeDumper):
    """A dumper that also quotes text that `parse`, unlike PyYAML, would read as a number."""


_Writer.add_implicit_resolver("tag:yaml.org,2002:float", values.NUMBER, None)


class _LineWriter(_Writer):
    """A dumper that double-quotes all text, which escapes line breaks and non-ASCII characters."""


_LineWriter.add_representer(
    str, lambda writer, text: writer.represent_scalar("tag:yaml.org,2002:str", text, '"')
)


class _Reader(yaml.BaseLoader):
    """A loader that uses PyYAML for structure only, since PyYAML infers types by YAML 1.1."""

    def __init__(self, text: str, source: str, verbatim: bool) -> None:
        super().__init__(text)
        self.places: dict[str, str] = {}
        self._source, self._verbatim, self._size_limit = source, verbatim, values.SizeLimit()
        self._nodes = self._depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        """Enforce the limits early: composing a whole megabyte takes seconds and hundreds of MB."""
        self._nodes += index is not None  # mapping keys have no index, and are not counted
        self._depth += 1
        if self._nodes > MAX_VALUES or self._depth > MAX_DEPTH + 1:
            raise values.too_big(self._place(self.peek_event()))
        node = super().compose_node(parent, index)
        self._depth -= 1
        return node

    def value(self, node: yaml.Node, keys: Keys) -> Any:
        self._size_limit.spend(self._place(node), keys, node.value)
        if node.tag not in TAGS:
            raise self._error(node, keys, f"is not valid YAML here: remove the tag {node.tag}.")
        if isinstance(node, yaml.MappingNode):
            return self._group(node, keys)
        if isinstance(node, yaml.SequenceNode):
            return self._list(node, keys)
        if not _is_bare(node):
            return node.value
        if CURLY.fullmatch(node.value) and keys != ("description",):
            raise self._error(node, keys, 'is in curly quotes. Use straight ones ("), or none.')
        if node.value in NULLS:
            return None
        return node.value if self._verbatim else values.typed(node.value)

    def _list(self, node: yaml.Node, keys: Keys) -> list[Any]:
        # [1,5] is two numbers. It is ambiguous only if another comma in the list has a space.
        pairs = list(pairwise(node.value))
        if any(
            a.end_mark.line == b.start_mark.line and a.end_mark.column + 1 < b.start_mark.column
            for a, b in pairs
        ):
            for first, second in pairs:
                self._check_comma(first, second, keys)
        return [self.value(item, (*keys, str(index))) for index, item in enumerate(node.value)]

    def _group(self, node: yaml.Node, keys: Keys, merges: int = 0) -> dict[str, Any]:
        for (name, value), (following, _) in pairwise(node.value):
            self._check_comma(value, following, (*keys, str(name.value)[:60]))
        merged: dict[str, Any] = {}
        for name, value in node.value:
            if _is_bare(name) and name.value == "<<":
                for other in reversed(self._merged(value, keys, merges)):
                    merged |= self._group(other, keys, merges + 1)
        own: dict[str, str] = {}
        for name, value in node.value:
            if not isinstance(name, yaml.ScalarNode):
                raise self._error(name, keys, "a key must be a plain word.")
            inner = (*keys, name.value)
            if name.value in own:
                raise self._error(name, inner, f"is also set at {own[name.value]}. Keep one.")
            own[name.value] = self._place(name)
            if not (_is_bare(name) and name.value == "<<"):
                merged[name.value] = self.value(value, inner)
                self.places[".".join(inner)] = own[name.value]
        return merged

    def _merged(self, node: yaml.Node, keys: Keys, merges: int) -> list[yaml.Node]:
        """Return the mappings that a `<<` merge key names."""
        groups = node.value if isinstance(node, yaml.SequenceNode) else [node]
        if merges >= MAX_DEPTH:
            raise values.too_big(self._place(node))
        for group in groups:
            self._size_limit.spend(self._place(node), keys, None)
            if not isinstance(group, yaml.MappingNode):
                raise self._error(node, keys, "`<<` should name a group, or a list of groups.")
        return list(groups)

    def _check_comma(self, first: yaml.Node, second: yaml.Node, keys: Keys) -> None:
        """Reject a decimal comma within brackets, which YAML would silently read as a separator."""
        if first.end_mark.index + 1 != second.start_mark.index:
            return
        if _is_bare(first) and _is_bare(second) and "." not in first.value:
            written = f"{first.value},{second.value}"
            if DECIMAL_COMMA.fullmatch(written):
                remedy = "Write decimals with a point, and a space after each comma."
                raise self._error(first, keys, f"{written:.60} may be one number or two. {remedy}")

    def _place(self, part: Any) -> str:
        return f"{self._source}:{part.start_mark.line + 1}"

    def _error(self, node: yaml.Node, keys: Keys, reason: str) -> MoonyardError:
        return MoonyardError(": ".join(filter(None, (self._place(node), ".".join(keys), reason))))


def _is_bare(node: yaml.Node) -> bool:
    """Return whether a node is an unquoted scalar."""
    return isinstance(node, yaml.ScalarNode) and node.style is None
