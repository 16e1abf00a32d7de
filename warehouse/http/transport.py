"""One HTTP request and its reply, bounded in time and size.

Private API of requests and urllib3 is used here, and nowhere else; see tests/test_private_apis.py.
"""

import json
import time
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from io import BytesIO
from threading import Thread
from typing import Any

from warehouse.http.unpack import check_size, unpack

CONNECT_SECONDS = 4  # a judgement: short, so that a run with no network ends promptly
CHALLENGE_BYTES = 200_000  # of a page, searched for the marks below; a judgement
CHALLENGE_MARKS = (
    b"captcha-delivery.com",
    b"cf_chl_opt",
    b"g-recaptcha",
    b"h-captcha",
    b"px-captcha",
    b"<title>just a moment",
    b"unusual traffic from your",
)


class NoReplyError(Exception):
    """No whole reply came. The message is ours, since the library's would quote secrets."""


class CutShortError(NoReplyError):
    """The server is there, but its reply broke off."""


@dataclass(frozen=True)
class Reply:
    address: str  # without secrets
    status: int
    headers: Mapping[str, str]
    body: bytes

    def json_object(self, skip: int = 0) -> dict[str, Any]:
        """The body as a JSON object; empty if it is anything else."""
        try:
            parsed = json.loads(self.body[skip:])
        except (ValueError, RecursionError):
            return {}
        return parsed if isinstance(parsed, dict) else {}

    @property
    def has_known_end(self) -> bool:
        """Whether a header marks the body's end. If not, a cut reply looks like a whole one."""
        framing = ("Content-Length", "Transfer-Encoding", "Content-Encoding")
        return any(header in self.headers for header in framing)

    @property
    def looks_like_challenge(self) -> bool:
        """Whether it seems a bot check. Test only unusable replies: good pages name captchas."""
        start = self.body[:CHALLENGE_BYTES].lower()
        return "cf-mitigated" in self.headers or any(mark in start for mark in CHALLENGE_MARKS)

    @property
    def retry_after(self) -> float | None:
        text = self.headers.get("Retry-After", "").strip()
        if text.replace(".", "", 1).isdecimal():
            return float(text)
        try:
            moment = parsedate_to_datetime(text)
        except ValueError:
            return None
        moment = moment.replace(tzinfo=moment.tzinfo or UTC)
        return max((moment - datetime.now(UTC)).total_seconds(), 0)


class Transport:
    """The connections and cookies of one provider. It neither retries nor follows redirects."""

    def __init__(
        self, provider: str, user_agent: str, timeout: float, deadline: float, limit_mb: float
    ) -> None:
        import requests

        self._subject = f"the reply from {provider}"
        self._timeout, self._deadline, self._limit_mb = timeout, deadline, limit_mb
        self._session = requests.Session()
        self._session.headers.update({"User-Agent": user_agent, "Accept-Encoding": "gzip"})
        # Even when told not to follow a redirect, requests would read its body without limit.
        self._session.get_redirect_target = lambda resp: None  # type: ignore[method-assign]

    def exchange(self, method: str, address: str, secrets: Mapping[str, str]) -> Reply:
        # Socket timeouts bound neither a name look-up nor headers that trickle in; a thread does.
        outcome: Future[Reply] = Future()

        def work() -> None:
            try:
                outcome.set_result(self._send(method, address, secrets))
            except Exception as error:
                outcome.set_exception(error)

        Thread(target=work, daemon=True).start()
        try:
            return outcome.result(self._deadline)
        except TimeoutError:
            raise NoReplyError(f"no whole reply within {self._deadline:g} s") from None

    def _send(self, method: str, address: str, secrets: Mapping[str, str]) -> Reply:
        import requests
        import urllib3

        give_up_at = time.monotonic() + self._deadline
        timeouts = (min(CONNECT_SECONDS, self._timeout), self._timeout)
        body = BytesIO()
        try:
            with self._session.request(
                method, address, params=secrets, timeout=timeouts, stream=True
            ) as response:
                check_size(response.raw.length_remaining or 0, self._limit_mb, self._subject)
                while chunk := response.raw.read1(65536, decode_content=False):
                    body.write(chunk)
                    check_size(body.tell(), self._limit_mb, self._subject)
                    if time.monotonic() > give_up_at:
                        raise TimeoutError
        except requests.exceptions.SSLError:
            raise NoReplyError("no trusted secure connection") from None
        except (requests.ReadTimeout, urllib3.exceptions.ReadTimeoutError):
            raise NoReplyError(f"silent for {self._timeout:g} s") from None
        except requests.RequestException:
            raise NoReplyError("no connection") from None
        except urllib3.exceptions.HTTPError:
            raise CutShortError("the reply was cut short") from None
        content = unpack(body.getvalue(), self._limit_mb, self._subject)
        return Reply(address, response.status_code, response.headers, content)
