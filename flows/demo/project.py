"""Make the demo's project folder."""

from pathlib import Path

from flows.console import say
from flows.demo.simulator import simulate
from warehouse import clock
from warehouse.errors import HighseasonError
from warehouse.project import SETTINGS_FILE, Project


def make_demo(folder: Path) -> Project:
    if (folder / SETTINGS_FILE).exists() and Project(folder).settings.simulated:
        say(f"Running the demo in {folder} again")
        return Project(folder)
    if folder.exists() and any(folder.iterdir()):
        raise HighseasonError(f"{folder} is not empty; name a new folder for the demo")
    say(f"Simulating three fictional destinations in {folder}")
    folder.mkdir(parents=True, exist_ok=True)
    today = clock.now().date()
    simulate(folder, today)
    settings = Path(__file__).with_name("demo.toml").read_text(encoding="utf-8")
    (folder / SETTINGS_FILE).write_text(settings.replace("NEXT_YEAR", str(today.year + 1)))
    return Project(folder)
