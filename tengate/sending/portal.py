"""The vendor's link as a client sees it. Every request is safe to repeat."""

import re
import time
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

import requests

from core.errors import DomainError, StaleEdit

CSRF_COOKIE = "tengate_csrf"
#: Seconds before each further try: about ten minutes in all, which outlasts a server's restart.
WAITS = (0.2, 1, 2, 4, 8, 15, 30, *[60] * 9)
#: Seconds to connect, and for the server to stay silent.
TIMEOUT = (15, 300)
CARRY_ON = "Run the same command again to carry on."
REFUSALS = {
    404: "The server does not know this link. Check that you copied all of it.",
    410: "This link no longer works. Open it in a browser to see why.",
    413: "A proxy in front of Tengate refuses a request of this size. Tell the buyer.",
    507: f"The server's disk is full. Tell the buyer. {CARRY_ON}",
}


class Portal:
    """`warn` is told of each failure that will be tried again."""

    def __init__(self, link: str, warn: Callable[[str], None]) -> None:
        found = re.fullmatch(r"(https?://[^/\s]+)(/vendor/[\w-]+)(?:[/?#].*)?", link.strip())
        if not found:
            raise DomainError("LINK is the address that the buyer sent you: https://…/vendor/…")
        self.origin, self.root, self._warn = found[1], f"{found[2]}/", warn
        self._session = requests.Session()
        self._session.headers["Origin"] = self.origin

    def close(self) -> None:
        self._session.close()

    def sign_in(self, passphrase: Callable[[], str]) -> None:
        """The passphrase is asked for only once the link is known to work."""
        door = f"{self.root}passphrase/"
        # An address that has never answered is more likely mistyped than down for a moment.
        form = self._request("GET", door, waits=WAITS[:2])
        if form.status_code != 200 or CSRF_COOKIE not in self._session.cookies:
            raise _refusal(form)
        if 'name="again"' in form.text:
            raise DomainError("Open the link in a browser first, and choose a passphrase.")
        self._session.headers["X-CSRFToken"] = self._session.cookies[CSRF_COOKIE]
        reply = self._request("POST", door, data={"passphrase": passphrase()})
        if reply.status_code == 200:
            raise DomainError("That is not the passphrase.")
        if reply.status_code != 302:
            raise _refusal(reply)

    def call(self, method: str, path: str, **options: Any) -> Any:
        """The JSON of the reply. Raises `StaleEdit` where the server has more or less than sent."""
        reply = self._request(method, path, **options)
        if reply.status_code == 200 and (body := _json(reply)):
            return body
        raise _refusal(reply)

    def _request(
        self, method: str, path: str, waits: tuple[float, ...] = WAITS, **options: Any
    ) -> requests.Response:
        for wait in (*waits, None):
            try:
                reply = self._session.request(
                    method, self.origin + path, allow_redirects=False, timeout=TIMEOUT, **options
                )
            except requests.exceptions.SSLError as error:
                if "CERTIFICATE_VERIFY_FAILED" in str(error):
                    raise DomainError(
                        f"The certificate of {self.origin} is not trusted. If the buyer has its "
                        "own authority, name its file in REQUESTS_CA_BUNDLE."
                    ) from error
                fault = f"The connection to {self.origin} broke."
            except requests.RequestException:
                fault = f"{self.origin} did not answer."
            else:
                if not (fault := _passing_fault(reply)):
                    return reply
            if wait is not None:
                self._warn(f"{fault} Trying again in {wait:g} s.")
                time.sleep(wait)
        raise DomainError(f"{fault} {CARRY_ON}")


def _json(reply: requests.Response) -> dict[str, Any]:
    try:
        body = reply.json()
    except ValueError:
        return {}
    return body if isinstance(body, dict) else {}


def _passing_fault(reply: requests.Response) -> str:
    status = reply.status_code
    if status == 429:
        return "The server's rate limit is reached."
    if status >= 500 and status not in REFUSALS:
        return f"The server failed ({status})."
    if status == 400 and _json(reply).get("error", {}).get("code") == "damaged":
        return "A piece was damaged on its way."
    return ""


def _refusal(reply: requests.Response) -> DomainError:
    status, target = reply.status_code, reply.headers.get("Location", "")
    if error := _json(reply).get("error"):
        return (StaleEdit if status == 409 else DomainError)(error["message"])
    if target.endswith("/passphrase/") and not urlsplit(target).netloc:
        return DomainError(f"You were signed out. {CARRY_ON}")
    if target:
        return DomainError(f"The link leads on to {urlsplit(target).geturl()}. Give that as LINK.")
    if status == 404 and "/batches/" in reply.url:
        return DomainError("This upload was discarded. Run the same command again to start anew.")
    return DomainError(
        REFUSALS.get(status, f"The server did not answer as Tengate does ({status}).")
    )
