"""Requests to the API: the key, the quota, retries, and what each refusal means."""

import re
import ssl
from dataclasses import dataclass
from functools import cache
from time import sleep
from typing import Any
from urllib.parse import urlsplit

import httpx
from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt

from pipeline.errors import CreatorsimError, InputError
from pipeline.ingest.collector.settings import LOOPBACK_HOSTS, CollectSettings

Resource = dict[str, Any]

ATTEMPTS = 5
LONGEST_WAIT_S = 60
TIMEOUT_S = 30

_OUT_OF_QUOTA = {"quotaExceeded", "dailyLimitExceeded"}
_TOO_FAST = {"rateLimitExceeded", "userRateLimitExceeded"}
_BAD_KEY = re.compile(
    "API_KEY_.*|SERVICE_DISABLED|CONSUMER_.*|keyInvalid|keyExpired|accessNotConfigured"
    "|ipRefererBlocked"
)


class QuotaSpent(Exception):
    """No more requests can be made in this run."""


class Unavailable(CreatorsimError):
    """The API kept failing for reasons of its own."""


class Refused(CreatorsimError):
    """The API will not answer this one request."""

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(f"The YouTube API refused a request ({reason}): {detail}")
        self.reason = reason


class _PassingFault(Exception):
    """Worth another try. `final` is what it means if it does not pass."""

    def __init__(self, final: Exception, retry_after: str = "") -> None:
        self.final = final
        self.retry_after_s = int(retry_after) if retry_after.isdecimal() else 0


@dataclass(frozen=True)
class Page:
    items: list[Resource]
    next_token: str | None


class Api:
    def __init__(self, settings: CollectSettings, key: str) -> None:
        self._key = key.strip()
        # Checked here because the HTTP library's own complaint would quote the key.
        if not re.fullmatch(r"[!-~]+", self._key):
            raise InputError(
                "YOUTUBE_API_KEY is empty or holds characters that no key has. Set it to a Google "
                "API key whose project has the YouTube Data API v3 enabled."
            )
        self._settings = settings
        self._client = httpx.Client(
            base_url=settings.api_base,
            headers={"X-Goog-Api-Key": self._key},  # in a URL it would reach logs and errors
            timeout=TIMEOUT_S,
            verify=_certificates(),
            trust_env=urlsplit(settings.api_base).hostname not in LOOPBACK_HOSTS,  # no proxy
        )
        self.quota_used = 0

    def close(self) -> None:
        self._client.close()

    def page(self, resource: str, token: str | None = None, **query: str | int) -> Page:
        """One page of a `list` method."""
        retrying = Retrying(
            retry=retry_if_exception_type(_PassingFault),
            stop=stop_after_attempt(ATTEMPTS),
            wait=_back_off,
            sleep=sleep,
            reraise=True,
        )
        try:
            page = retrying(
                self._request, resource, query | ({"pageToken": token} if token else {})
            )
        except _PassingFault as fault:
            raise fault.final from None
        if token and page.next_token == token:  # following it would burn the whole quota
            raise Refused("invalidPageToken", "it gave the same page again.")
        return page

    def _request(self, resource: str, query: dict[str, str | int]) -> Page:
        if self.quota_used >= self._settings.max_quota_units:
            raise QuotaSpent(f"This run has used its {self.quota_used:,} units (max_quota_units)")
        self.quota_used += 1  # every list call costs one unit, even one that fails
        try:
            response = self._client.get(resource, params=query)
        except httpx.RequestError as error:
            raise _PassingFault(self._unavailable(f"{type(error).__name__}: {error}")) from None
        try:
            body = response.json()
        except ValueError:
            body = None
        body = body if isinstance(body, dict) else {}
        if response.is_success and str(body.get("kind")).endswith("ListResponse"):
            return Page(body.get("items", []), body.get("nextPageToken") or None)
        raise self._failure(response, body.get("error"))

    def _failure(self, response: httpx.Response, error: Any) -> Exception:
        status, retry_after = response.status_code, response.headers.get("Retry-After", "")
        error = error if isinstance(error, dict) else {}
        causes = [*error.get("errors", []), *error.get("details", [])]
        reasons = [str(cause["reason"]) for cause in causes if "reason" in cause]
        detail = self._printable(str(error.get("message", "")))

        if _OUT_OF_QUOTA.intersection(reasons):
            return QuotaSpent("The key's daily quota is used up until midnight Pacific Time")
        if status == 429 or _TOO_FAST.intersection(reasons):
            return _PassingFault(QuotaSpent("YouTube is limiting this key's rate"), retry_after)
        if status == 401 or any(map(_BAD_KEY.fullmatch, reasons)):
            return InputError(
                f"YouTube refused the key in YOUTUBE_API_KEY: {detail} Check the key, its "
                "restrictions, and that its project has the YouTube Data API v3 enabled."
            )
        if status >= 500 or status == 408 or response.is_success:
            what = "an answer that is not the API's" if response.is_success else f"HTTP {status}"
            return _PassingFault(self._unavailable(what), retry_after)
        if not reasons:
            return InputError(
                f"{self._settings.api_base} answered HTTP {status}, and not as the YouTube Data "
                "API does. Check api_base under [collect], and any proxy."
            )
        refused = Refused(self._printable(reasons[0]), detail)
        # The reference says of processingFailure that it can be transient.
        return _PassingFault(refused) if "processingFailure" in reasons else refused

    def _unavailable(self, cause: str) -> Unavailable:
        return Unavailable(
            f"The YouTube API at {self._settings.api_base} failed {ATTEMPTS} times in a row "
            f"({self._printable(cause)}). What was fetched is kept; collect again to go on."
        )

    def _printable(self, text: str) -> str:
        # Google quotes the key back when its project is suspended, and puts HTML in messages.
        return re.sub(r"</?(a|code)\b[^>]*>", "", text.replace(self._key, "[key]"))[:300]


@cache
def _certificates() -> ssl.SSLContext:
    """Slow to load, so loaded once."""
    return httpx.create_ssl_context()


def _back_off(state: RetryCallState) -> float:
    fault = state.outcome.exception() if state.outcome else None
    asked = fault.retry_after_s if isinstance(fault, _PassingFault) else 0
    return min(max(2.0 ** (state.attempt_number - 1), asked), LONGEST_WAIT_S)
