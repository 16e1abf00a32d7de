"""Every model, by name. To add one, write its file and give it a line here."""

from models.chronos import Chronos
from models.model import Model
from models.naive import SeasonalNaive
from models.smoother import Smoother

MODELS: dict[str, type[Model]] = {
    "seasonal_naive": SeasonalNaive,
    "smoother": Smoother,
    "chronos": Chronos,
}
FAST = ("seasonal_naive", "smoother", "chronos")  # those that suit thousands of series
