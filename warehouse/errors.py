from pydantic import ValidationError


class HighseasonError(Exception):
    """A fault that the user can mend. Its message is one line: the cause, then the remedy."""


def one_line(error: BaseException) -> str:
    """Format an error for users. An unexpected one is prefixed with its type."""
    text = " ".join(str(error).split())
    if isinstance(error, HighseasonError):
        return text
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return f"{type(error).__name__}: {text}"


def first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    place = ".".join(map(str, fault["loc"]))
    message = fault["msg"].removeprefix("Value error, ")
    return f"{place}: {message}" if place else message
