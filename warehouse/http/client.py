"""A polite HTTP client: robots.txt, delays, retries and redirects, for each provider."""

import math
import re
import time
from collections.abc import Callable, Container, Mapping
from importlib.metadata import version
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import urlencode, urljoin, urlsplit

from pydantic import AfterValidator, Field

from warehouse.errors import HighseasonError
from warehouse.http.transport import CutShortError, NoReplyError, Reply, Transport
from warehouse.toml_table import TomlTable

if TYPE_CHECKING:
    from protego import Protego

AGENT = "highseason"
MOST_REDIRECTS = 5  # the least that RFC 9309 asks a crawler to follow
ROBOTS_BYTES = 512_000  # the least that RFC 9309 asks a crawler to read
REDIRECTS = (301, 302, 303, 307, 308)
WORTH_RETRYING = (408, 429, 500, 502, 503, 504)


def _check_url(text: str) -> str:
    parts = urlsplit(text)
    if "@" in parts.netloc:
        raise ValueError("an address must not hold a user name or password")
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError(f"{text!r} is not a web address; begin it with https://")
    return text


Url = Annotated[str, AfterValidator(_check_url)]


class NotFoundError(HighseasonError):
    """The server has no such page."""


class WebSettings(TomlTable):
    """The [web] table. Times are in seconds."""

    # The operator's e-mail or web address. It goes into a header, hence printable ASCII.
    contact: str = Field(default="", pattern=r"^[ -~]*$", max_length=200)
    timeout: float = Field(default=30, gt=0, le=3600)  # of silence
    deadline: float = Field(default=180, gt=0, le=86400)  # for one whole reply
    retries: int = Field(default=3, ge=0, le=10)
    longest_wait: float = Field(default=120, ge=0, le=86400)
    size_limit_mb: float = Field(default=200, gt=0)
    trends_budget: int = Field(default=60, ge=0)  # requests per run

    @property
    def user_agent(self) -> str:
        contact = f"; {self.contact}" if self.contact else ""
        return f"{AGENT}/{version('highseason')} (tourism-demand forecasting{contact})"


class Site:
    """One provider's server, and what this run has learnt about it."""

    def __init__(self, web: "Web", provider: str, url: str, obeys_robots: bool) -> None:
        self.provider = provider
        self.requests_sent = 0
        self.delay = 0.0  # between requests, unless robots.txt asks for more
        self.first_wait = 1.0  # before a retry, unless the server names a time; then doubled
        self._settings, self._sleep = web.settings, web.sleep
        self._url, self._host = url, urlsplit(url).netloc.lower()
        self._obeys_robots = obeys_robots
        self._robots: Protego | None = None
        self._crawl_delay = 0.0
        self._has_answered = False
        self._last_ended_at = -math.inf
        self._asked_wait = 0.0
        self._stopped_by: HighseasonError | None = None
        self._transport = Transport(
            provider,
            self._settings.user_agent,
            self._settings.timeout,
            self._settings.deadline,
            self._settings.size_limit_mb,
        )

    def request(
        self,
        url: str,
        params: Mapping[str, Any] | None = None,
        *,
        method: str = "GET",
        expect: Container[int] = (),
        secrets: Mapping[str, str] | None = None,
    ) -> Reply:
        """Return a reply whose status is 200 or in `expect`, or raise HighseasonError.

        `secrets` are added to the query as it is sent, and appear in no address or error.
        """
        if params:
            url += ("&" if "?" in url else "?") + urlencode(params, doseq=True)
        if self._obeys_robots and self._robots is None:
            self._read_robots()
        return self._follow(method, url, expect, secrets or {})

    @property
    def is_stopped(self) -> bool:
        return self._stopped_by is not None

    def hold(self, seconds: float) -> None:
        """Wait this long after the last reply before sending another request."""
        self._asked_wait = seconds

    def stop(self, reason: str) -> HighseasonError:
        """Refuse all later requests of this run, and return the error that they will raise."""
        self._stopped_by = HighseasonError(reason)
        return self._stopped_by

    def stop_as_blocked(self, sign: str) -> HighseasonError:
        return self.stop(
            f"{self.provider} is blocking automated access ({sign}), so it is left alone for this "
            "run; set contact under [web], ask the provider for access, or use a file instead"
        )

    def unreadable(self, reply: Reply) -> HighseasonError:
        """The error for a reply that does not have the agreed form."""
        if reply.looks_like_challenge:
            return self.stop_as_blocked("a challenge page")
        return HighseasonError(
            f"{self.provider} sent a reply of an unknown form (HTTP {reply.status}); "
            "check `url`, or whether the service has changed"
        )

    def resolve(self, link: str, base: str) -> str:
        """The full address of a link or redirect, which must stay on this host."""
        try:
            target = urlsplit(urljoin(base, link.strip()))
        except ValueError:
            raise HighseasonError(f"{self.provider} links to a malformed address") from None
        if target.path.startswith("/sorry"):  # where Google sends those it has blocked
            raise self.stop_as_blocked("a challenge page")
        schemes = ("https", urlsplit(base).scheme)
        if target.netloc.lower() != self._host or target.scheme not in schemes:
            raise HighseasonError(
                f"{self.provider} points to another site, {target.scheme}://{target.hostname}, "
                "which is not followed; if the service has moved there, change `url`"
            )
        return target._replace(fragment="").geturl()

    def _read_robots(self) -> None:
        from protego import Protego

        reply = self._follow("GET", urljoin(self._url, "/robots.txt"), (400, 404, 410), {})
        rules = reply.body[:ROBOTS_BYTES] if reply.status == 200 else b""
        self._robots = Protego.parse(rules.decode("utf-8-sig", "replace"))
        rate = self._robots.request_rate(AGENT)
        interval = rate.seconds / max(rate.requests, 1) if rate else 0
        self._crawl_delay = max(self._robots.crawl_delay(AGENT) or 0, interval)

    def _follow(
        self, method: str, url: str, expect: Container[int], secrets: Mapping[str, str]
    ) -> Reply:
        for _ in range(MOST_REDIRECTS + 1):
            path = urlsplit(url).path
            if self._robots and not self._robots.can_fetch(url, AGENT):
                raise HighseasonError(
                    f"the robots.txt of {self.provider} forbids {path}; "
                    "ask the provider for an export, and read that file instead"
                )
            reply = self._send_with_retries(method, url, expect, secrets)
            if reply.status == 200 or reply.status in expect:
                return reply
            if reply.status not in REDIRECTS or "Location" not in reply.headers:
                kind = NotFoundError if reply.status in (404, 410) else HighseasonError
                raise kind(f"{self.provider} answered HTTP {reply.status} for {path}; check `url`")
            url = self.resolve(reply.headers["Location"], url)
            for name in secrets:  # a redirect may repeat the query
                url = re.sub(rf"(?<=[?&]){re.escape(name)}=[^&]*&?", "", url)
        raise HighseasonError(f"{self.provider} redirects without end; check `url`")

    def _send_with_retries(
        self, method: str, url: str, expect: Container[int], secrets: Mapping[str, str]
    ) -> Reply:
        for attempt in range(self._settings.retries + 1):
            asked = None
            try:
                reply = self._exchange(method, url, secrets)
            except NoReplyError as error:
                trouble = (
                    f"could not reach {self.provider} at {self._host} ({error}); "
                    "check the network and `url`, then run again"
                )
                if not (self._has_answered or isinstance(error, CutShortError)):
                    break  # no sign of a network, so waiting would only delay the news
            else:
                self._has_answered = True
                self._stop_if_blocked(reply, expect)
                asked = reply.retry_after
                if reply.status in expect or reply.status not in WORTH_RETRYING:
                    self.hold(asked or 0)
                    return reply
                state = "limiting our requests" if reply.status == 429 else "failing"
                trouble = (
                    f"{self.provider} is {state} (HTTP {reply.status}, try {attempt + 1}), "
                    "so it is left alone for this run; run again later"
                )
            backoff = min(self.first_wait * 2**attempt, self._settings.longest_wait)
            self.hold(backoff if asked is None else asked)
        raise self.stop(trouble)

    def _stop_if_blocked(self, reply: Reply, expect: Container[int]) -> None:
        if reply.status in expect:
            return
        if reply.status in (401, 403, 451):
            raise self.stop_as_blocked(f"HTTP {reply.status}")
        if reply.status in (202, 405, 429, 503) and reply.looks_like_challenge:
            raise self.stop_as_blocked("a challenge page")

    def _exchange(self, method: str, url: str, secrets: Mapping[str, str]) -> Reply:
        asked = max(self._asked_wait, self._crawl_delay)
        if not self.is_stopped and asked > self._settings.longest_wait:
            self.stop(
                f"{self.provider} asks for a wait of {asked:.0f} s; "
                "run again later, or raise longest_wait under [web]"
            )
        if self._stopped_by:
            raise self._stopped_by
        if (wait := max(asked, self.delay) - (time.monotonic() - self._last_ended_at)) > 0:
            self._sleep(wait)
        self.requests_sent += 1
        try:
            return self._transport.exchange(method, url, secrets)
        finally:
            self._last_ended_at = time.monotonic()


class Web:
    """The sites that one run visits, one request at a time."""

    def __init__(self, settings: WebSettings, sleep: Callable[[float], None] = time.sleep) -> None:
        self.settings = settings
        self.sleep = sleep
        self._sites: dict[tuple[str, str], Site] = {}

    def site(self, provider: str, url: str, obeys_robots: bool = False) -> Site:
        """Return the provider's site. Set `obeys_robots` for pages, not for a published API."""
        key = (provider, urlsplit(url).netloc.lower())
        if key not in self._sites:
            self._sites[key] = Site(self, provider, url, obeys_robots)
        return self._sites[key]
