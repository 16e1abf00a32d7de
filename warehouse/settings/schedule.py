"""When the monthly run is due."""

from datetime import datetime, timedelta

from pydantic import Field

from warehouse.toml_table import TomlTable


class Schedule(TomlTable):
    """The [schedule] table, in UTC."""

    day: int = Field(default=3, ge=1, le=28)
    hour: int = Field(default=6, ge=0, le=23)

    @property
    def cron(self) -> str:
        return f"0 {self.hour} {self.day} * *"

    def next_after(self, moment: datetime) -> datetime:
        due = datetime(moment.year, moment.month, self.day, self.hour)
        return due if due > moment else (due.replace(day=1) + timedelta(31)).replace(day=self.day)
