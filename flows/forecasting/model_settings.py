"""A project's models, with the settings that the user fixed."""

from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from flows.forecasting.model_names import model_names
from models.backtest.forum_signals import READER
from models.forecasters.chronos import Chronos
from models.model import Model
from models.registry import MODELS
from models.text.reading import ForumReader
from warehouse.errors import HighseasonError
from warehouse.settings.schema import Settings
from warehouse.toml_table import nearest

T = TypeVar("T")


def project_lineup(settings: Settings, folder: Path = Path()) -> dict[str, dict[str, Model]]:
    _check_names(settings)
    names = model_names(settings.models)
    return {
        name: {
            key: _located(m, folder)
            for key, m in _by_destination(settings, name, MODELS[name]).items()
        }
        for name in names
    }


def _located(model: Model, folder: Path) -> Model:
    """A folder of weights is relative to the project, as every path in the settings is."""
    if isinstance(model, Chronos) and (folder / model.weights).is_dir():
        return replace(model, weights=str(folder / model.weights))
    return model


def project_readers(settings: Settings) -> dict[str, ForumReader]:
    return _by_destination(settings, READER, ForumReader)


def _by_destination(settings: Settings, name: str, kind: type[T]) -> dict[str, T]:
    shared = {"budget": settings.budget} | settings.model_settings.get(name, {})
    usual = _configured(name, kind, shared)
    return {
        key: _configured(name, kind, shared | destination.model_settings[name])
        if name in destination.model_settings
        else usual
        for key, destination in settings.destinations.items()
    }


def _check_names(settings: Settings) -> None:
    known = [*MODELS, READER]
    for owner in (settings, *settings.destinations.values()):
        for name in owner.model_settings.keys() - known:  # type: ignore[attr-defined]
            raise HighseasonError(
                f"model_settings: no model {name!r}; did you mean {nearest(name, known)!r}?"
            )


def _configured(name: str, kind: type[T], settings: Mapping[str, Any]) -> T:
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
