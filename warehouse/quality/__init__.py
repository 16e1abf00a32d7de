"""Checks on downloads before they count, and on forecasts before they are published."""
