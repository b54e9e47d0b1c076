"""A resolver's settings, given as text: "selection=best-first,backup=false"."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from math import inf
from typing import Any, ClassVar, Literal, Self, get_args, get_origin

from samref.errors import SamrefError, check_choice


@dataclass(frozen=True)
class ResolverSettings:
    #: The settings that are fixed once a model is trained.
    TRAINING_FIELDS: ClassVar[tuple[str, ...]] = ()

    def with_overrides(self, overrides: Mapping[str, Any]) -> Self:
        field_types = {field.name: field.type for field in fields(self)}
        values = {}
        for name, value in overrides.items():
            if not field_types:
                raise SamrefError(f"this resolver has no settings, got {name!r}")
            check_choice("setting", name, field_types)
            values[name] = _parse_value(name, str(value), field_types[name])
        return replace(self, **values)


def _parse_value(name: str, text: str, field_type: Any) -> Any:
    if field_type is bool or get_origin(field_type) is Literal:
        choices = {str(value).lower(): value for value in get_args(field_type) or (True, False)}
        check_choice(name, text.lower(), choices)
        return choices[text.lower()]
    if field_type is int and not (text.isdecimal() and len(text) < 10 and int(text)):
        raise SamrefError(f"{name} must be a positive integer, got {text!r}")
    if field_type is float:
        with suppress(ValueError):
            if 0 < float(text) < inf:
                return float(text)
        raise SamrefError(f"{name} must be a positive number, got {text!r}")
    return field_type(text)


def parse_settings(arguments: Iterable[str]) -> dict[str, str]:
    """Parse comma-separated name=value pairs."""
    overrides = {}
    for pair in filter(None, ",".join(arguments).split(",")):
        name, separator, value = pair.partition("=")
        if not separator:
            raise SamrefError(f"a setting must have the form name=value, got {pair!r}")
        overrides[name.strip().replace("-", "_")] = value.strip()
    return overrides
