"""Importing users' code by a name of the form package.module:Name.

Importing runs that code, so pass only names from the user's own scenario or arguments.
"""

import hashlib
import os
import sys
import traceback
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from moonyard.errors import MoonyardError, shown


def is_import(name: str) -> bool:
    module, _, attribute = name.partition(":")
    return all(word.isidentifier() for word in (*module.split("."), attribute))


def import_object(name: object) -> Any:
    """Import and return the object that a name refers to.

    The module may be installed, or be in the working directory.
    """
    if not (isinstance(name, str) and is_import(name)):
        raise MoonyardError(f"write package.module:Name, not {shown(name)}.")
    module, _, attribute = name.partition(":")
    found = import_user_module(module)
    if not hasattr(found, attribute):
        raise MoonyardError(f"{module} has no '{attribute}'. Check the name.")
    return getattr(found, attribute)


def import_user_module(module: str) -> ModuleType:
    """Import a module that is installed or lies in the working directory."""
    if not all(word.isidentifier() for word in module.split(".")):
        raise MoonyardError(f"{shown(module)} is not the name of a module. Write package.module.")
    if module.endswith(".py") and os.path.isfile(module):
        raise MoonyardError(f"{module} is a file's name. Write the module's name, without .py.")
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())  # last, so that it shadows nothing; workers inherit it
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise MoonyardError(
            f"cannot import {module} ({error}). Install it, or run from its folder."
        ) from None
    except Exception as error:
        raise MoonyardError(f"importing {module} failed {describe_user_error(error)}") from error


def source_digest(name: str) -> str:
    """Return a digest of the module that a name refers to, so that edits to it are detected."""
    import_object(name)
    return module_digest(name.partition(":")[0])


def module_digest(module: str) -> str:
    """Return the SHA-256 of an imported module's file. A module with no file counts as empty."""
    file = getattr(sys.modules.get(module), "__file__", None)
    return hashlib.sha256(
        Path(file).read_bytes() if file and os.path.isfile(file) else b""
    ).hexdigest()


def describe_user_error(error: Exception) -> str:
    """Describe an exception from users' code, with its file and line."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"at {place.filename}:{place.lineno} with {type(error).__name__}: {error}"
