"""The kinds of feature. A feature is named by its kind alone, or as "<kind>:<name>"."""

from enum import StrEnum
from typing import Self


class FeatureKind(StrEnum):
    VISITORS = "visitors"
    CASES = "cases"
    TRENDS = "trends"
    WIKIPEDIA = "wikipedia"
    POSTS = "posts"
    SIGNAL = "signal"

    @classmethod
    def of(cls, feature: str) -> Self | None:
        """Return None for a feature of a source that was added without a kind of its own."""
        return next((kind for kind in cls if kind == feature.partition(":")[0]), None)

    def feature(self, name: str) -> str:
        return f"{self}:{name}"

    def name_in(self, feature: str) -> str:
        return feature.removeprefix(f"{self}:")
