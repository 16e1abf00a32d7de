"""Store the raw bytes of each reply and file, once."""

import gzip
from hashlib import sha256

from duckdb import DuckDBPyConnection


def keep_payload(store: DuckDBPyConnection, payload: bytes) -> str:
    """Store the bytes unless they are there already, and return their hash."""
    digest = sha256(payload).hexdigest()
    if not store.execute(
        "from store.payloads select 1 where payload_hash = ?", [digest]
    ).fetchall():
        body = gzip.compress(payload, compresslevel=3, mtime=0)
        store.execute("insert into store.payloads values (?, ?)", [digest, body])
    return digest
