"""A release's modules and public names. They are found again by import, so aliases count.

"module M" has the constants as its parts, "class M:C" its attributes, and "call M:f" its
arguments: those after "*" go by keyword only, and "!" marks those without a default.
"""

import ast
import dataclasses
import dis
import enum
import importlib
import inspect
import re
import warnings
from inspect import Parameter

from django.db import models
from pydantic import BaseModel

from tests.releases.surface import PACKAGES, ROOT

PUBLIC = re.compile(r"(inspection|sheets|\w+\.(services|rules|models))(\.|$)")
#: What Django, pydantic and enum put on a class.
GENERATED = re.compile(
    r"_|Meta$|DoesNotExist$|MultipleObjectsReturned$|get_(next|previous)_by_|model_(config|post)"
)


def present():
    found = {}
    for path in sorted(path for package in PACKAGES for path in (ROOT / package).rglob("*.py")):
        steps = path.relative_to(ROOT).with_suffix("").parts
        name = ".".join(steps).removesuffix(".__init__")
        if "migrations" not in steps and "__main__" not in steps:
            found[f"module {name}"] = []
            if PUBLIC.match(name):
                found |= _module(name, path)
    return found


def _module(name, path):
    module, defined = importlib.import_module(name), []
    for node in ast.parse(path.read_text()).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            defined.append(node.name)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            names = (each for each in ast.walk(node) if isinstance(each, ast.Name))
            defined += [each.id for each in names if isinstance(each.ctx, ast.Store)]
    constants = []
    found = {f"module {name}": constants}
    for key in sorted({*defined, *getattr(module, "__all__", ())}):
        # The variable of a comprehension is no attribute.
        if key.startswith("_") or key == "logger" or not hasattr(module, key):
            continue
        value = getattr(module, key)
        if not callable(value) or getattr(value, "__module__", None) != name:
            constants.append(key)
        elif inspect.isclass(value):
            found |= _class(f"{name}:{key}", value)
        else:
            found[f"call {name}:{key}"] = _arguments(value)
    return found


def _class(name, cls):
    found, attributes = {}, []
    has_fields = dataclasses.is_dataclass(cls) or issubclass(cls, BaseModel | tuple)
    is_declared = issubclass(cls, models.Model | enum.Enum)
    if has_fields or ("__init__" in vars(cls) and not is_declared):
        found[f"call {name}"] = _arguments(cls)
    fields = inspect.signature(cls).parameters if has_fields else ()
    for key in sorted(_attributes(cls)):
        if GENERATED.match(key) or key in fields:
            continue
        # An inherited method has its arguments under the class that defines it.
        value = vars(cls).get(key)
        if inspect.isfunction(value) or isinstance(value, classmethod | staticmethod):
            found[f"call {name}.{key}"] = _arguments(getattr(cls, key))
        elif inspect.isclass(value) and value.__qualname__ == f"{cls.__qualname__}.{key}":
            found |= _class(f"{name}.{key}", value)
        else:
            attributes.append(key)
    return ({f"class {name}": attributes} if attributes or not found else {}) | found


def _attributes(cls):
    """With those that only an instance has."""
    found = set(getattr(cls, "__members__", ()))
    for base in cls.__mro__:
        if base.__module__.partition(".")[0] in PACKAGES:
            found |= {*vars(base), *inspect.get_annotations(base)}
            if inspect.isfunction(start := vars(base).get("__init__")):
                found |= {i.argval for i in dis.get_instructions(start) if i.opname == "STORE_ATTR"}
    return found


def _arguments(function):
    found = []
    for each in inspect.signature(function).parameters.values():
        if each.name.startswith("_") and each.default is not Parameter.empty:
            continue
        if each.kind == Parameter.KEYWORD_ONLY and not {"*", "*args"} & set(found):
            found.append("*")
        rest = {Parameter.VAR_POSITIONAL: "*args", Parameter.VAR_KEYWORD: "**kwargs"}
        found.append(rest.get(each.kind) or each.name + "!" * (each.default is Parameter.empty))
    return found


def breaks(released):
    for subject, parts in released.items():
        kind, name = subject.split()
        try:
            value = _resolve(name)
        except (ImportError, AttributeError) as error:
            yield f"{subject} is gone: {error}"
            continue
        if kind == "call":
            yield from (f"{subject} {fault}" for fault in _call_faults(parts, value))
        else:
            declared = _attributes(value) if inspect.isclass(value) else ()
            for part in parts:
                if part not in declared and not _has(name, part):
                    yield f"{subject} lost {part}"


def _resolve(name):
    module, _, path = name.partition(":")
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        value = importlib.import_module(module)
        for step in filter(None, path.split(".")):
            value = getattr(value, step)
    return value


def _has(name, part):
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        return hasattr(_resolve(name), part)


def _call_faults(then, function):
    if not callable(function):
        yield "can no longer be called"
        return
    now = _arguments(function)
    old, new = ([part.rstrip("!") for part in parts] for parts in (then, now))
    for name in old:
        if name != "*" and name not in new and (name == "*args" or "**kwargs" not in new):
            yield f"lost {name}"
    yield from (f"now requires {p[:-1]}" for p in now if p.endswith("!") and p not in then)
    for place, name in enumerate(old):
        if name.startswith("*"):
            break
        if name in new and new.index(name) != place:
            yield f"no longer takes {name} as argument {place + 1}"
