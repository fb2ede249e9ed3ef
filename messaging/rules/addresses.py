"""Where a message may go. An administrator must not reach the server's own network by a webhook."""

import ipaddress
from collections.abc import Collection
from urllib.parse import urlsplit

from core.errors import DomainError

LONGEST = 1000
NOT_PUBLIC = (
    "This host is not on the public internet. Whoever runs Tengate can allow it in "
    "TENGATE_WEBHOOK_PRIVATE_HOSTS."
)
#: IPv6 ranges whose last 32 bits are an IPv4 address.
_CARRY_IPV4 = [ipaddress.ip_network(each) for each in ("::ffff:0:0/96", "64:ff9b::/96")]


def host_of(url: str, private_hosts: Collection[str]) -> str:
    """The host of an acceptable address. A name is checked again, by `is_public`, on connecting."""
    if len(url) > LONGEST:
        raise _refusal(f"Use an address of at most {LONGEST:,} characters.")
    if not (url.isascii() and url.isprintable()) or set(url) & set(" \\"):
        raise _refusal("Use an address without spaces, backslashes or accented letters.")
    try:
        parts = urlsplit(url)
        host, port = parts.hostname, parts.port
    except ValueError as error:
        raise _refusal("The host or the port of this address is not valid.") from error
    if not host or len(host) > 253 or port == 0 or parts.scheme not in ("http", "https"):
        raise _refusal("Give a whole address, such as https://example.com/hook.")
    if parts.username is not None:
        raise _refusal("Leave the user name and password out of the address.")
    if host in private_hosts:
        return host
    if parts.scheme != "https":
        raise _refusal("Use an address that starts with https://.")
    try:
        public = is_public(host)
    except ValueError:
        last = host.rstrip(".").rpartition(".")[2]
        public = "." in host.rstrip(".") and last[:1].isalpha() and last != "localhost"
    if not public:
        raise _refusal(NOT_PUBLIC)
    return host


def is_public(ip: str) -> bool:
    address = ipaddress.ip_address(ip)
    if isinstance(address, ipaddress.IPv6Address):
        if any(address in network for network in _CARRY_IPV4):
            return is_public(str(ipaddress.IPv4Address(address.packed[-4:])))
        if address.is_site_local or address.sixtofour:
            return False
    return address.is_global and not (address.is_multicast or address.is_reserved)


def _refusal(message: str) -> DomainError:
    return DomainError.at("url", message)
