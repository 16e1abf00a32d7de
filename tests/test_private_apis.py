"""Each library's private API is used in one marked module, and is still where that expects it.

When one of these fails after an upgrade, mend the module that `HOMES` names.
"""

import inspect
import re

import pytest
import requests

from tests.documents import ROOT
from tests.loopback import Answer, Loopback

# By module: what only it may mention.
HOMES = {
    "models/backtest/pool.py": r"joblib\.(externals|executor|parallel|_)",
    "models/forecasters/neuralprophet/fit.py": r"(import|from) neuralprophet\b",
    "flows/server/prefect_internals.py": r"prefect\.(server|_|events\.worker|logging\.handlers)",
    "warehouse/dbt.py": r"(import|from) dbt\b",
    "warehouse/http/transport.py": r"import urllib3|from urllib3|get_redirect_target",
    "warehouse/sources/trends_client.py": r"(import|from) pytrends\b",
}
SOURCES = {
    str(path.relative_to(ROOT)): path.read_text(encoding="utf-8")
    for folder in ("flows", "models", "warehouse")
    for path in (ROOT / folder).rglob("*.py")
}


def parameters(function):
    return list(inspect.signature(function).parameters)


@pytest.mark.parametrize(("home", "pattern"), HOMES.items(), ids=list(HOMES))
def test_only_the_marked_module_uses_it(home, pattern):
    assert [name for name, source in SOURCES.items() if re.search(pattern, source)] == [home]


def test_the_marked_modules_are_those_listed():
    assert {name for name, source in SOURCES.items() if "Private API of" in source} == set(HOMES)


def test_loky():
    from joblib.executor import MemmappingExecutor
    from joblib.externals.loky import process_executor
    from joblib.parallel import LokyBackend

    assert "_MAX_MEMORY_LEAK_SIZE" in inspect.getsource(process_executor._process_worker)
    assert "self._workers = get_memmapping_executor(" in inspect.getsource(LokyBackend.configure)
    assert parameters(LokyBackend._prepare_worker_env) == ["self", "n_jobs"]
    taken = parameters(MemmappingExecutor.get_memmapping_executor)
    assert {"timeout", "env", "context_id", "initializer", "initargs"} <= set(taken)


def test_neuralprophet():
    from models.forecasters.neuralprophet.fit import neuralprophet

    model, network = neuralprophet.NeuralProphet, neuralprophet.time_net.TimeNet
    assert "self._train(" in inspect.getsource(model.fit)  # or our loop would be passed over
    assert parameters(model._train)[:2] == parameters(model._init_train_loader)[:2]
    assert parameters(model._init_model) == ["self"]
    assert parameters(network.loss_func) == ["self", "inputs", "predicted", "targets"]
    assert {"auto_regression", "get_covar_weights"} <= set(dir(network))


def test_prefect(prefect):
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker
    from prefect.server.api.server import create_app

    assert {"ephemeral", "final"} <= set(parameters(create_app))
    assert "timeout" in parameters(APILogWorker.drain_all)
    assert "timeout" in parameters(EventsWorker.drain_all)


def test_dbt():
    from dbt.adapters.duckdb.connections import DuckDBConnectionManager
    from dbt.artifacts.schemas.run import RunResult

    assert parameters(DuckDBConnectionManager.close_all_connections) == []
    assert {"node", "status", "message", "execution_time"} <= set(parameters(RunResult))


def test_requests_and_urllib3():
    source = inspect.getsource(requests.Session.resolve_redirects)
    assert "self.get_redirect_target(" in source
    with (
        Loopback(lambda _: Answer(body=b"four")) as server,
        requests.get(server.url, stream=True) as response,
    ):
        assert response.raw.length_remaining == 4
        assert response.raw.read1(10, decode_content=False) == b"four"


def test_pytrends():
    from pytrends.request import TrendReq

    assert parameters(TrendReq._get_data)[:4] == ["self", "url", "method", "trim_chars"]
    assert "self.GetGoogleCookie()" in inspect.getsource(TrendReq.__init__)
    for method in (TrendReq._tokens, TrendReq.interest_over_time):  # or they would bypass our site
        assert "self._get_data(" in inspect.getsource(method)
        assert "self.interest_over_time_widget" in inspect.getsource(method)
