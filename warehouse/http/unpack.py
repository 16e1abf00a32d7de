"""Files and compressed bytes, within a size limit."""

import gzip
import zlib
from io import BytesIO
from pathlib import Path

from warehouse.errors import HighseasonError

MEGABYTE = 1_000_000


def check_size(size: int, limit_mb: float, name: str) -> None:
    if size > limit_mb * MEGABYTE:
        raise HighseasonError(
            f"{name} is over the limit of {limit_mb:g} MB; "
            "if that is as it should be, raise size_limit_mb under [web]"
        )


def unpack(data: bytes, limit_mb: float, name: str) -> bytes:
    """The bytes themselves, or what they hold if they are gzipped."""
    if not data.startswith(b"\x1f\x8b"):
        return data
    unpacked = BytesIO()
    try:
        with gzip.open(BytesIO(data)) as stream:
            while chunk := stream.read(MEGABYTE):
                unpacked.write(chunk)
                check_size(unpacked.tell(), limit_mb, f"{name}, once unpacked,")
    except (EOFError, OSError, zlib.error):
        raise HighseasonError(f"{name} is cut short or damaged; download it again") from None
    return unpacked.getvalue()


def read_file(path: Path, limit_mb: float) -> bytes:
    if not path.is_file():
        raise HighseasonError(f"there is no file {path}; correct `file` in highseason.toml")
    check_size(path.stat().st_size, limit_mb, path.name)
    try:
        return path.read_bytes()
    except OSError as error:
        raise HighseasonError(f"cannot read {path}: {error.strerror}") from None
