"""Every model, by name. To add one, write its file and give it a line here."""

from models.forecasters.arima import Arima, Arimax, Sarima, Sarimax
from models.forecasters.bpnn import Bpnn
from models.forecasters.chronos import Chronos
from models.forecasters.lstm import Lstm
from models.forecasters.neuralprophet.model import NeuralProphet
from models.forecasters.seasonal_naive import SeasonalNaive
from models.forecasters.smoother import Smoother
from models.forecasters.state_space import StateSpace
from models.forecasters.structural.model import Structural
from models.forecasters.svr import Svr
from models.forecasters.tft.model import Tft
from models.model import Model

MODELS: dict[str, type[Model]] = {
    "seasonal_naive": SeasonalNaive,
    "smoother": Smoother,
    "state_space": StateSpace,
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
# For thousands of series.
FAST = ("seasonal_naive", "smoother", "state_space", "structural", "chronos")
