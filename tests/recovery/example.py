"""A small installation with one of each kind of thing that a backup must carry."""

from decimal import Decimal

from django.core.files.base import ContentFile
from django.test import Client

from core import encryption
from core.services import tokens
from decisions.models import Record
from decisions.services import statements
from messaging.models import Destination
from messaging.services import destinations
from pilots.models import Episode
from pilots.selectors import playback
from pilots.services import evidence
from procurement.models import Purchase
from procurement.services import submissions
from tests import cast as people
from tests.conftest import run_queued_jobs
from tests.core import sign_in
from tests.decisions import build as decisions
from tests.pilots import build as pilots
from tests.procurement import build as procurement
from tests.procurement import vendors

DATASHEET = b"A datasheet\x00\xff"
#: Nothing is ever sent to it.
HOOK = "https://hooks.example/T0/B0/abc"
TITLE = "Tote picking, 東京 “quoted” \\ 🦾"


def fill():
    """Returns what its people know, and will need after a restore."""
    cast = people.create()
    record = decisions.sealed(cast, *decisions.informal(cast))
    pilot = pilots.inspected(cast, pilots.planned(cast, pilots.offer(cast)), episodes=2, cameras=())
    evidence.log_loader_time(actor=cast.lead, delivery=pilot, hours=Decimal("1.10"))
    [offer] = vendors.issued(cast, procurement.locked(cast, title=TITLE), "Borealis Data")
    link = vendors.portal(cast, offer).root
    submissions.attach(offer=offer, upload=ContentFile(DATASHEET, name="datasheet.bin"))
    app = sign_in.enrol(cast.lead)
    hook = destinations.add(actor=cast.admin, name="Ours", kind="webhook", url=HOOK)
    return {
        "webhook_secret": hook.secret,
        "totp_secret": encryption.decrypt(
            cast.lead.authenticator_set.get(type="totp").data["secret"]
        ),
        "recovery_code": app.recovery[0],
        "email": cast.lead.email,
        "password": people.PASSWORD,
        "token": tokens.create(actor=cast.lead, name="Training script", days=30),
        "vendor_link": link,
        "passphrase": vendors.PASSPHRASE,
        "attachment": str(offer.attachments.get().uuid),
        "record": record.file.sha256,
    }


def assert_usable(known):
    """Each way in still opens, the recordings play, and new work is chained and sealed."""
    for code in (sign_in.App(known["totp_secret"]).code(), known["recovery_code"]):
        lead = Client()
        lead.post("/accounts/login/", {"login": known["email"], "password": known["password"]})
        assert not sign_in.signed_in(lead)
        lead.post("/accounts/login/code/", {"code": code})
        assert TITLE in lead.get("/purchases/").text
    listed = Client().get(
        "/api/v1/purchases/", headers={"Authorization": f"Bearer {known['token']}"}
    )
    assert listed.json()["count"] == Purchase.objects.count() == 3

    # The samples of earlier versions have none.
    hooks = [(HOOK, known["webhook_secret"])] if "webhook_secret" in known else []
    assert list(Destination.objects.values_list("url", "secret")) == hooks

    vendor = Client()
    vendor.post(f"{known['vendor_link']}passphrase/", {"passphrase": known["passphrase"]})
    assert (
        vendor.get(f"{known['vendor_link']}evidence/{known['attachment']}/").getvalue() == DATASHEET
    )
    assert playback.signals(Episode.objects.first())["seconds"]

    record = Record.objects.get(file__sha256=known["record"])
    erratum = statements.issue_erratum(
        actor=record.decision.author, record=record, correction="The title lacks a word."
    )
    run_queued_jobs()
    erratum.refresh_from_db()
    assert erratum.file.pk > record.file.pk
