from datetime import UTC, datetime


def now() -> datetime:
    """Every stored time and date is in UTC, with no zone attached."""
    return datetime.now(UTC).replace(tzinfo=None)
