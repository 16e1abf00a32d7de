"""A run's context for the tests of web sources, which notes its waits and sleeps through none."""

from datetime import date
from pathlib import Path

from warehouse.http.client import Web, WebSettings
from warehouse.sources.source import Context, Request

TODAY = date(2026, 6, 3)


def context_of(today=TODAY, waits=None, **settings):
    waits = [] if waits is None else waits
    web = Web(WebSettings(**settings), sleep=lambda seconds: waits.append(round(seconds)))
    return Context(Path(), today, web)


def fetch(source, context=None, country="FR", keywords=()):
    request = Request("paris", country, "any", keywords)
    return list(source.fetch(request, context or context_of()))


def by_month(download):
    """The values under "YYYY-MM", with None for NaN."""
    values = download.values.astype(object).where(download.values.notna(), None)
    return {str(month): value for month, value in values.items()}


def recorded(shared, name):
    return (shared / "data" / "responses" / name).read_bytes()
