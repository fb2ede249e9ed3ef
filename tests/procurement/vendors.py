"""Vendors who use their links."""

import io
import re
from datetime import timedelta

import openpyxl
from django.core.files.base import ContentFile
from django.test import Client
from django.utils import timezone

from procurement.models.rfp import Rfp
from procurement.services import links, offers, rfps
from tests.procurement.build import ANSWERS

PASSPHRASE = "seven brass lanterns"


def portal(cast, offer):
    """The client of a vendor who has set their passphrase. `root` is the path of their link."""
    client = Client()
    client.offer = offer
    client.root = links.grant(actor=cast.lead, offer=offer).get_absolute_url()
    reply = client.post(
        f"{client.root}passphrase/", {"passphrase": PASSPHRASE, "again": PASSPHRASE}
    )
    assert reply.status_code == 302
    offer.refresh_from_db()
    return client


def issued(cast, purchase, *names, days=14):
    """The offers of these vendors, who have been invited to an RFP."""
    added = [
        offers.add_vendor(
            actor=cast.lead, purchase=purchase, name=name, contact_email=f"sales{n}@example.com"
        )
        for n, name in enumerate(names, start=1)
    ]
    rfps.issue(actor=cast.lead, purchase=purchase, deadline=timezone.now() + timedelta(days=days))
    return added


def typed(revision=0, currency="USD", **values):
    """The usual answers as a browser posts them."""
    answers = {f"answer-{key}": value for key, value in (ANSWERS | values).items()}
    return {"revision": revision, "currency": currency, **answers}


def hidden(page, name):
    return re.search(rf'name="{name}" value="([^"]*)"', page.text)[1]


def checked(vendor, **values):
    """Save the answers, and return what the button of the page that checks them would post."""
    draft = vendor.offer.drafts.filter(by_vendor=True).first()
    form = typed(draft.revision if draft else 0, **values)
    page = vendor.post(f"{vendor.root}offer/", form, follow=True)
    return {"seen": hidden(page, "seen")}


def submit(vendor, *, final=False, **values):
    form = checked(vendor, **values) | ({"is_final": "on"} if final else {})
    return vendor.post(f"{vendor.root}offer/submit/", form, follow=True)


def attach(vendor, place, name, content):
    upload = {"place": place, "uploads": ContentFile(content, name)}
    return vendor.post(f"{vendor.root}evidence/", upload, follow=True)


def pass_deadline(purchase):
    Rfp.objects.filter(purchase=purchase).update(deadline=timezone.now() - timedelta(seconds=1))


def opened(cast, purchase):
    pass_deadline(purchase)
    rfps.open_offers(actor=cast.lead, purchase=purchase)


def filled_workbook(content, values):
    """The exported workbook, with these answers by key, as another program saves it."""
    book = openpyxl.load_workbook(io.BytesIO(content))
    for row in book["Answers"].iter_rows():
        if (value := values.get(row[5].value)) is not None:
            row[2].value = "; ".join(value) if isinstance(value, list) else value
    book.save(out := io.BytesIO())
    return out.getvalue()
