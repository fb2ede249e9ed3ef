"""Vendors who use their links."""

from django.test import Client

from procurement.services import links

PASSPHRASE = "seven brass lanterns"


def portal(cast, offer):
    """The client of a vendor who has set their passphrase. `root` is the path of their link."""
    client = Client()
    client.root = links.grant(actor=cast.lead, offer=offer).get_absolute_url()
    reply = client.post(
        f"{client.root}passphrase/", {"passphrase": PASSPHRASE, "again": PASSPHRASE}
    )
    assert reply.status_code == 302
    offer.refresh_from_db()
    return client
