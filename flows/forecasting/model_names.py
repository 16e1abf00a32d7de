"""The user's choice of models."""

from collections.abc import Sequence

from models.registry import FAST, MODELS
from warehouse.errors import HighseasonError
from warehouse.toml_table import nearest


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
