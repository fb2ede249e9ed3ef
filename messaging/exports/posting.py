"""One POST to a destination: signed, limited in time, and following no redirect."""

import asyncio
import socket
from http import HTTPStatus
from typing import Any, NamedTuple

from django.conf import settings
from django.utils import timezone

from core import encryption
from core.errors import DomainError
from messaging.models import Destination, Message
from messaging.rules import addresses

#: For the whole exchange, so that a receiver cannot hold a worker by answering slowly.
TIME_LIMIT_SECONDS = 10.0


class Reply(NamedTuple):
    status: int | None
    outcome: str

    @property
    def is_accepted(self) -> bool:
        return self.status is not None and 200 <= self.status < 300


class NotPublic(OSError):
    pass


def post(message: Message) -> Reply:
    destination = message.destination
    if any(map(encryption.is_encrypted, [destination.url, *destination.secrets])):
        return Reply(None, encryption.WrongKey().message)
    try:
        host = addresses.host_of(destination.url, settings.WEBHOOK_PRIVATE_HOSTS)
    except DomainError as error:
        return Reply(None, error.message)
    headers = {"Content-Type": "application/json", "User-Agent": "Tengate"}
    if destination.kind == Destination.Kind.WEBHOOK:
        headers |= _signature(message)
    may_be_private = host in settings.WEBHOOK_PRIVATE_HOSTS
    return asyncio.run(_post(destination.url, message.body.encode(), headers, may_be_private))


def public_socket(address_info: Any) -> socket.socket:
    """It checks the very address that is dialled, so a name cannot change after its check."""
    family, kind, protocol, _, address = address_info
    if not addresses.is_public(address[0]):
        raise NotPublic
    return socket.socket(family, kind, protocol)


def _signature(message: Message) -> dict[str, str]:
    from standardwebhooks import Webhook

    now, secrets = timezone.now(), message.destination.secrets
    signatures = [Webhook(each).sign(message.webhook_id, now, message.body) for each in secrets]
    return {
        "webhook-id": message.webhook_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(signatures),
    }


async def _post(url: str, body: bytes, headers: dict[str, str], may_be_private: bool) -> Reply:
    """The library's own errors quote the address, which is a secret."""
    import aiohttp

    connector = aiohttp.TCPConnector(socket_factory=None if may_be_private else public_socket)
    try:
        async with (
            asyncio.timeout(TIME_LIMIT_SECONDS),
            aiohttp.ClientSession(connector=connector) as session,
            session.post(url, data=body, headers=headers, allow_redirects=False) as response,
        ):
            return Reply(response.status, _in_words(response.status))
    except TimeoutError:
        return Reply(None, f"No answer came within {TIME_LIMIT_SECONDS:g} seconds.")
    except aiohttp.ClientSSLError:
        return Reply(None, "The receiver's certificate or TLS set-up was not accepted.")
    except aiohttp.ClientConnectorDNSError:
        return Reply(None, "The host's name was not found.")
    except aiohttp.ClientConnectorError as error:
        is_refused = isinstance(error.os_error, NotPublic)
        return Reply(None, addresses.NOT_PUBLIC if is_refused else "No connection could be made.")
    except (aiohttp.InvalidURL, UnicodeError):
        return Reply(None, "The address is not valid.")
    except aiohttp.ClientError:
        return Reply(None, "The receiver closed the connection, or did not answer in HTTP.")


def _in_words(status: int) -> str:
    if 300 <= status < 400:
        return f"Answered {status}, a redirect, which is not followed. Add the final address."
    if status == HTTPStatus.GONE:
        return "Answered 410: the address is gone, so it is paused."
    return f"Answered {status}."
