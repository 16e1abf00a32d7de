"""Every model, by name. To add one, write its file and give it a line here."""

from models.arima import Arima, Arimax, Sarima, Sarimax
from models.bpnn import Bpnn
from models.chronos import Chronos
from models.lstm import Lstm
from models.model import Model
from models.naive import SeasonalNaive
from models.neural_prophet import NeuralProphet
from models.smoother import Smoother
from models.structural import Structural
from models.svr import Svr
from models.tft.model import Tft

MODELS: dict[str, type[Model]] = {
    "seasonal_naive": SeasonalNaive,
    "smoother": Smoother,
    "structural": Structural,
    "chronos": Chronos,
    "arima": Arima,
    "sarima": Sarima,
    "arimax": Arimax,
    "sarimax": Sarimax,
    "svr": Svr,
    "neuralprophet": NeuralProphet,
    "bpnn": Bpnn,
    "lstm": Lstm,
    "tft": Tft,
}
FAST = ("seasonal_naive", "smoother", "structural", "chronos")  # for thousands of series
