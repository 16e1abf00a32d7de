"""How a check's complaint names the command that overrules it."""

import shlex

FORECAST = "forecast"  # the subject of a decision on the gate


def accept_call(destination: str, subject: str) -> str:
    return f"`{shlex.join(['highseason', 'accept', destination, subject])}`"
