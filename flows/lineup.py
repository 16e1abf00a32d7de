"""Turn the user's choice of models into configured ones."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from models.registry import FAST, MODELS
from warehouse.errors import HighseasonError
from warehouse.section import nearest

T = TypeVar("T")


def model_names(choice: str | Sequence[str]) -> list[str]:
    """Expand "fast", "all" and comma-separated names, in the registry's order."""
    sets = {"all": list(MODELS), "fast": list(FAST)} | {name: [name] for name in MODELS}
    chosen: set[str] = set()
    for word in map(str.strip, choice.split(",") if isinstance(choice, str) else choice):
        if word not in sets:
            raise HighseasonError(
                f"there is no model {word!r}; did you mean {nearest(word, sets)!r}? "
                f"Choose from {', '.join(sets)}"
            )
        chosen.update(sets[word])
    return [name for name in MODELS if name in chosen]


def configured(name: str, kind: type[T], settings: Mapping[str, Any]) -> T:
    """A model with the user's settings, checked against its fields."""
    known = [field.name for field in fields(kind) if field.init]  # type: ignore[arg-type]
    for key in settings:
        if key not in known:
            raise HighseasonError(
                f"model_settings.{name}: unknown key {key!r}; did you mean {nearest(key, known)!r}?"
            )
    try:
        return TypeAdapter(kind).validate_python(settings)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(["model_settings", name, *map(str, first["loc"][:1])])
        raise HighseasonError(f"{place}: {first['msg']}") from None
