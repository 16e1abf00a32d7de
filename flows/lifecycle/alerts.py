"""Send alerts: Prefect events, a webhook, notification blocks, and the heartbeat.

None of it is set in highseason.toml, so that a broken settings file can still raise its alarm.
"""

import os
from collections.abc import Callable
from functools import partial
from typing import Any, Literal

import requests
from prefect import get_client
from prefect.blocks.core import Block
from prefect.events import emit_event
from prefect.exceptions import MissingContextError
from prefect.logging import get_logger, get_run_logger

from warehouse.project import Project

Kind = Literal["failed", "degraded", "drift", "missed"]
BLOCK_PREFIX = "highseason"  # of the names of the blocks that are used
TIMEOUT = 15  # seconds


def raise_alert(project: Project, kind: Kind, message: str) -> None:
    subject = f"highseason {project.folder.name}: {kind}"
    payload = {"event": f"highseason.{kind}", "project": project.folder.name, "message": message}
    resource = {"prefect.resource.id": f"highseason.project.{project.folder.name}"}
    emit_event(payload["event"], resource, payload=payload)
    # Chat services read `text`, and would take <!channel> in a forum's error for a command.
    text = f"{subject}. {message}".replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    _attempt("the webhook", partial(_call, "webhook-url", "POST", payload | {"text": text}))
    _attempt("a notification block", partial(_notify_blocks, subject, message))


def send_heartbeat() -> None:
    _attempt("the heartbeat", partial(_call, "heartbeat-url", "GET", None))


def _call(name: str, method: str, payload: dict[str, str] | None) -> None:
    if url := _secret(name):
        with requests.request(method, url, json=payload, timeout=TIMEOUT, stream=True) as reply:
            reply.raise_for_status()


def _secret(name: str) -> str | None:
    if value := os.environ.get(f"{BLOCK_PREFIX}-{name}".upper().replace("-", "_")):
        return value
    blocks = _blocks()
    return blocks[key].get() if (key := f"secret/{BLOCK_PREFIX}-{name}") in blocks else None


def _notify_blocks(subject: str, message: str) -> None:
    for key, block in _blocks().items():
        if hasattr(block, "notify"):
            _attempt(f"the block {key}", partial(_notify, block, subject, message))


def _notify(block: Any, subject: str, message: str) -> None:
    with block.raise_on_failure():
        block.notify(message, subject)


def _blocks() -> dict[str, Any]:
    with get_client(sync_client=True) as client:
        documents = client.read_block_documents(include_secrets=False)
    keys = [
        f"{document.block_type.slug}/{document.name}"
        for document in documents
        if document.block_type and (document.name or "").startswith(BLOCK_PREFIX)
    ]
    return {key: Block.load(key) for key in keys}


def _attempt(channel: str, send: Callable[[], None]) -> None:
    try:
        send()
    except Exception as error:
        try:
            logger = get_run_logger()
        except MissingContextError:
            logger = get_logger("highseason")
        # Only its kind: an error's text would hold the secret address.
        status = getattr(getattr(error, "response", None), "status_code", None)
        logger.warning("Could not deliver to %s (%s)", channel, status or type(error).__name__)
