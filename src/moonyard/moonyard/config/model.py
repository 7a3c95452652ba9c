"""The base class of all settings, and readable messages for its validation errors."""

from collections.abc import Collection, Mapping
from typing import Annotated, Any, Literal, get_args

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)
from pydantic.fields import FieldInfo
from pydantic_core import PydanticCustomError

from moonyard.config.values import typed, typing_hint
from moonyard.errors import shown, suggest

Length = Annotated[float, Field(gt=0, le=1e7)]
Share = Annotated[float, Field(ge=0, le=1)]


def _exposure(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    try:
        return validate(value)
    except ValidationError:
        raise ValueError(
            f"should be auto, or a factor from 0.001 to 10,000, not {shown(value)}."
        ) from None


ExposureFactor = Annotated[
    Annotated[float, Field(ge=1e-3, le=1e4)] | Literal["auto"], WrapValidator(_exposure)
]
TRUSTED = {"trusted": True}
"""The validation context for the user's own settings, which may import the classes they name."""


class Config(BaseModel):
    """Frozen settings in which every distribution has become a number."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True
    )

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, values: Any) -> Any:
        if not isinstance(values, Mapping):
            return values
        fields = cls.model_fields
        values = {key: _whole(fields.get(key), value) for key, value in values.items()}
        # checked first, since a newer file may have unknown keys
        if newest := fields.get("version"):
            found = values.get("version")
            if type(found) is int and isinstance(newest.default, int) and found > newest.default:
                raise refusal("version", f"is {found}, which is too new to read. Upgrade moonyard.")
        for key, value in values.items():
            field = fields.get(key)
            if field is None and cls.model_config["extra"] == "forbid":
                raise refusal(key, f"unknown key. {key_remedy(str(key), fields)}")
            # pydantic would read `gravity: false` as 0.
            for item in value if isinstance(value, list) else [value]:
                if field and isinstance(item, bool) and not _accepts_bool(field.annotation):
                    reason = f"cannot be {str(item).lower()}. Give a value."
                    raise refusal(key, reason)
        return values


def _accepts_bool(annotation: Any) -> bool:
    """Return whether a type accepts booleans."""
    return annotation is bool or any(map(_accepts_bool, get_args(annotation)))


def _whole(field: FieldInfo | None, value: Any) -> Any:
    """Convert text for an integer field, since pydantic rejects "1e3", and "1" for a Literal."""
    if field is None or not isinstance(value, str):
        return value
    is_whole = field.annotation is int or int in map(type, get_args(field.annotation))
    return typed(value) if is_whole else value


def key_remedy(key: str, known: Collection[str]) -> str:
    """Return advice for a key that is not among the `known` ones."""
    if key.partition(".")[0] in known:
        return "Dotted keys are for overrides. In a file, put each key inside its group."
    if key.partition(":")[0] in known:
        return "Put a space after the colon."
    return suggest(key, known)


def refusal(key: str, reason: str) -> PydanticCustomError:
    """Return an error for a validator to raise about one key of its model."""
    return PydanticCustomError("refusal", "{reason}", {"key": key, "reason": reason})


def explain(error: ValidationError, index: int = 0) -> tuple[str, str]:
    """Return the dotted key and a readable reason for one of the problems in `error`."""
    first = error.errors()[index]
    path, value, reason = list(first["loc"]), first["input"], first["msg"]
    if first["type"] == "refusal":
        path.append(first["ctx"]["key"])
    elif first["type"] == "missing":
        reason = "is missing. Add it."
    elif first["type"] == "value_error":
        reason = str(first["ctx"]["error"])
    elif value is None:
        reason = "is empty or null. Give it a value, or leave the key out."
    elif first["type"] in ("model_type", "dict_type"):
        reason = f"should be a group of `key: value` lines, not {shown(value)}."
    elif first["type"] == "tuple_type":
        reason = f"should be a list, as in [first, second], not {shown(value)}."
    elif first["type"] in ("too_long", "too_short"):
        least, most = (first["ctx"].get(end) for end in ("min_length", "max_length"))
        count = f"at most {most}" if least is None else f"at least {least}"
        reason = f"should hold {count} values, not {shown(value)}.{typing_hint(value, most or 1)}"
    elif first["type"] == "float_type" and isinstance(value, Mapping | list):
        reason = (
            f"should be a number, not {shown(value)}. In a scenario, a range is written "
            "{uniform: [low, high]}, or with normal, log_uniform or choice."
        )
    else:
        wanted = reason.removeprefix("Input ").partition(", unable")[0]
        value = typed(value) if isinstance(value, str) else value
        reason = f"{wanted}, not {shown(value)}.{typing_hint(value)}"
    return ".".join(map(str, path)), reason
