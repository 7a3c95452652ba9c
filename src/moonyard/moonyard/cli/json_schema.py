"""JSON schemas of scenario and robot files for editors, generated from the pydantic models.

They use draft 7, which editors support best. Rules that involve several keys are checked only by
the loader.
"""

import ast
import inspect
import json
import textwrap
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import TypeAdapter
from pydantic.fields import FieldInfo

from moonyard.assets import BASES
from moonyard.assets.settings import Factor, Variation
from moonyard.config import Config
from moonyard.robots import robots
from moonyard.robots.parts import PARTS
from moonyard.robots.sensors import TYPES, Sensors
from moonyard.robots.settings import RobotSettings
from moonyard.tasks.registry import tasks
from moonyard.world import presets
from moonyard.world.settings import Settings
from moonyard.world.soil import SOILS, Soil

Schema = dict[str, Any]

QUOTED_NUMBER = r"^[-+]?[0-9_]*\.?[0-9]+([eE][-+]?[0-9]+)?$"
RANGES = {
    "uniform": "[low, high]: sampled uniformly between the two.",
    "log_uniform": "[low, high]: sampled uniformly in the logarithm.",
    "normal": "[mean, deviation]: a normal distribution, truncated at three deviations.",
}


def scenario_schema() -> Schema:
    writer = _Writer(distributions=True)
    writer.special["props.each.base"] = writer.value(Literal[(*BASES, None)], "base")
    names, own = Literal[(*SOILS,)], Soil | None
    named = {"type": "object", "required": ["name"], "properties": {"name": {"enum": [*SOILS]}}}
    writer.special["soil"] = {
        "anyOf": [*(writer.value(one, "soil") for one in (own, names)), named]
    }
    times = {"type": "array", "minItems": 2, "maxItems": 2, "items": {"type": "string"}}
    span = {"type": "object", "required": ["uniform"], "properties": {"uniform": times}}
    writer.special["sky.time"] = {"anyOf": [writer.value(str, "time"), span]}
    scales = (writer.value(kind, "scale") for kind in (Factor, tuple[Factor, Factor, Factor]))
    writer.special["vary.geometry.scale"] = {"anyOf": list(scales)}
    writer.special["props.each.vary"] = writer.value(Variation, "vary")
    built_in = writer.groups([spec.task.Settings for spec in tasks() if spec.is_built_in], "task")
    writer.special["task"] = {"if": {"type": "object", "required": ["type"]}, "else": built_in}
    extends = {
        "description": "A preset, or a file relative to this one, to start from.",
        "anyOf": [{"enum": presets()}, {"type": "string"}],
    }
    return writer.document("A moonyard scenario", [Settings], extends)


def robot_schema() -> Schema:
    writer = _Writer(distributions=False)
    argument = {"type": ["string", "number", "boolean"]}
    writer.special["xacro"] = {"type": "object", "additionalProperties": argument}
    extends = {"description": "A built-in robot to start from.", "enum": robots()}
    typed = [
        {"allOf": [writer.value(k, f"sensors.{n}"), {"required": ["type"]}]}
        for n, k in TYPES.items()
    ]
    writer.special["sensors"] = writer.open_group(Sensors, "sensors", {"anyOf": typed})
    parts = list(dict.fromkeys(kind.Settings for kind in PARTS))
    whole = [_required(part) for part in parts]
    sections = {key: inner for one in whole for key, inner in one.get("properties", {}).items()}
    any_part = [{"required": one["required"]} for one in whole]
    return writer.document("A moonyard robot", [RobotSettings, *parts], extends) | {
        "if": {"required": ["extends"]},
        "else": {**_required(RobotSettings), "anyOf": any_part, "properties": sections},
    }


SCHEMAS = {"scenario": scenario_schema, "robot": robot_schema}


class _Writer:
    """Builds a schema from models. No key is required, since an extended file may provide it."""

    def __init__(self, distributions: bool) -> None:
        self.special: dict[str, Schema] = {}
        """Schemas for the dotted keys whose annotations do not describe what a file may hold."""
        self._distributions = distributions
        self._definitions: dict[str, Schema] = {}
        self._names: dict[str, str] = {}

    def document(self, title: str, models: Sequence[type[Config]], extends: Schema) -> Schema:
        root = self._group(models, "")
        root["properties"] = {"extends": extends, **root["properties"]}
        heading = {"$schema": "http://json-schema.org/draft-07/schema#", "title": title}
        return {**heading, **root, "definitions": self._definitions}

    def groups(self, models: Sequence[type[Config]], key: str) -> Schema:
        """Return a reference to one group that has the keys of all the models."""
        return self._defined(self._group(models, key), key)

    def open_group(self, model: type[Config], key: str, others: Schema) -> Schema:
        """Return a reference to a group whose keys, besides the model's own, match `others`."""
        return self._defined(self._group([model], key) | {"additionalProperties": others}, key)

    def value(self, annotation: Any, key: str) -> Schema:
        return self._defined(self._plain(annotation, key), key)

    def _group(self, models: Sequence[type[Config]], key: str) -> Schema:
        properties = {}
        for name in dict.fromkeys(name for model in models for name in model.model_fields):
            owners = [model for model in models if name in model.model_fields]
            fields = [model.model_fields[name] for model in owners]
            properties[name] = self._property(fields, f"{key}.{name}".lstrip("."))
            if texts := _unique(filter(None, (_description(model, name) for model in owners))):
                properties[name]["description"] = " Or: ".join(texts)
        is_open = any(model.model_config["extra"] == "allow" for model in models)
        return {"type": ["object"], "properties": properties, "additionalProperties": is_open}

    def _property(self, fields: Sequence[FieldInfo], key: str) -> Schema:
        if special := self.special.get(key):
            return dict(special)
        kinds: list[Any] = [field.annotation for field in fields]
        if all(map(_is_group, kinds)):
            return self.groups(kinds, key)
        options = _unique(self.value(field.rebuild_annotation(), key) for field in fields)
        schema = options[0] if len(options) == 1 else {"anyOf": options}
        default, *others = _unique(field.default for field in fields)
        # Keys omitted from `vary` take their defaults from the base, and those are often ranges.
        is_known = isinstance(default, str | int | float | tuple) and not key.startswith("vary")
        return schema | {"default": default} if is_known and not others else schema

    def _plain(self, annotation: Any, key: str) -> Schema:
        """Return the schema of a type, without allowing a distribution at its top level."""
        is_annotated = get_origin(annotation) is Annotated
        kind = get_args(annotation)[0] if is_annotated else annotation
        origin, inner = get_origin(kind), get_args(kind)
        if origin in (Union, UnionType):
            if NoneType not in inner:
                return {"anyOf": [self.value(one, key) for one in inner]}
            (only,) = set(inner) - {NoneType}
            schema = self._plain(only, key)
            words = "enum" in schema
            return schema | ({"enum": [*schema["enum"], None]} if words else _or(schema, "null"))
        if origin is Literal:
            return {"enum": list(inner)}
        if origin is dict:
            return {"type": ["object"], "additionalProperties": self.value(inner[1], f"{key}.each")}
        if _is_group(kind):
            return self._group([kind], key)
        own = TypeAdapter(annotation).json_schema()
        if origin is tuple:
            items = self.value(inner[0], f"{key}.each")
            if _is_group(inner[0]):  # a list is replaced whole
                items = {"allOf": [items, _required(inner[0])]}
            lengths: Schema = {name: own[name] for name in ("minItems", "maxItems") if name in own}
            return {"type": ["array"], "items": items, **lengths}
        # Python's cache of annotations takes 1 and 1.0 as equal, so either may come back.
        schema = {name: _whole(value) for name, value in sorted(own.items())}
        schema["type"] = [own["type"]]
        if kind in (int, float):
            return schema | _or(schema, "string") | {"pattern": QUOTED_NUMBER}
        return schema

    def _defined(self, schema: Schema, key: str) -> Schema:
        """Define a schema and return a reference to it. Equal schemas share one definition."""
        if (text := json.dumps(schema)) not in self._names:
            name = f"{key}.{len(self._names)}" if key in self._definitions else key
            self._names[text] = name
            own = {"$ref": f"#/definitions/{name}"}
            self._definitions[name] = _drawable(schema, own) if self._distributions else schema
        return {"$ref": f"#/definitions/{self._names[text]}"}


def _drawable(schema: Schema, itself: Schema) -> Schema:
    """Extend a schema so that it also accepts a distribution of its values."""
    choice = {"description": "One of these.", "type": "array", "minItems": 1, "items": itself}
    laws: Schema = {"choice": choice}
    if "object" in schema.get("type", ()):
        alone = {"dependencies": {"choice": {"maxProperties": 1}}}
        return schema | {"properties": schema.get("properties", {}) | laws} | alone
    if "number" in schema.get("type", ()):
        for name, text in RANGES.items():
            ends = {"type": ["number", "string"], "pattern": QUOTED_NUMBER}
            items = ends if name == "normal" else itself
            pair = {"type": "array", "minItems": 2, "maxItems": 2, "items": items}
            laws[name] = {"description": text, **pair}
    one = {
        "properties": laws,
        "additionalProperties": False,
        "minProperties": 1,
        "maxProperties": 1,
    }
    if "type" not in schema:
        return {"anyOf": [schema, {"type": "object", **one}]}
    return schema | _or(schema, "object") | one


def _required(model: type[Config]) -> Schema:
    """Return a schema that requires the keys that a group needs when it extends nothing."""
    fields = {name: field for name, field in model.model_fields.items() if field.is_required()}
    kinds: dict[str, Any] = {name: field.annotation for name, field in fields.items()}
    inner = {name: _required(kind) for name, kind in kinds.items() if _is_group(kind)}
    return {"required": list(fields)} | ({"properties": inner} if inner else {})


def _description(model: type[Config], name: str) -> str:
    """Return a field's docstring, which may be inherited, or else that of the field's class."""
    owners = (owner for owner in model.__mro__ if issubclass(owner, Config))
    own = next(filter(None, (_docstrings(owner).get(name) for owner in owners)), None)
    annotation = model.model_fields[name].annotation
    group = next(filter(_is_group, (annotation, *get_args(annotation))), None)
    text = own or (group.__doc__ if group else None) or ""
    return " ".join(text.split())


@cache
def _docstrings(model: type[Config]) -> dict[str, str]:
    """Return a model's field docstrings.

    pydantic can collect these too, but it would slow every import by reading the source.
    """
    definition: Any = ast.parse(textwrap.dedent(inspect.getsource(model))).body[0]
    return {
        ast.unparse(field.target): ast.literal_eval(after.value)
        for field, after in pairwise(definition.body)
        if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr)
    }


def _whole(value: Any) -> Any:
    """Return a float that has no fraction as an int, and any other value unchanged."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _is_group(annotation: Any) -> bool:
    is_class = isinstance(annotation, type) and not get_origin(annotation)
    return is_class and issubclass(annotation, Config)


def _or(schema: Schema, kind: str) -> Schema:
    return {"type": [*schema["type"], kind]}


def _unique(items: Iterable[Any]) -> list[Any]:
    return list({repr(item): item for item in items}.values())
