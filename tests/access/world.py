"""The demo workspace, with one of each further thing that a route can name."""

from decimal import Decimal

from django.core.files.base import ContentFile
from django.test import Client
from django.utils.timezone import now

from core.models import Job, User
from core.services import jobs, people, tokens
from decisions.exports import keys
from decisions.rules.further_orders import FurtherOrder
from decisions.services import debriefs, further_orders, proposals, statements
from pilots.models import Delivery, Episode
from pilots.selectors import episodes
from pilots.services import appeals, batches, evidence, reports
from procurement.models import Evidence, Purchase
from procurement.selectors import defaults
from procurement.services import (
    banks,
    evidence_requests,
    licences,
    links,
    purchases,
    spec_notes,
    submissions,
)
from scorecards import access as scorecards
from scorecards.models import Round
from scorecards.services import changes, rubrics
from tengate.dashboard import summaries
from tengate.demo import purchases as demo
from tengate.demo.cast import Account, Cast
from tests.access import examples
from tests.billing import build as billing
from tests.messaging.scenes import messaging_scenes
from tests.pilots import check_build
from tests.procurement.vendors import PASSPHRASE
from tests.training.runners import run_scene
from tests.training.scenes import set_scene
from training.services import probes


class World:
    """`scenes` holds, by name, the values for a route's parameters."""

    def __init__(self):
        keys.ensure()
        self.cast = Cast()
        self.record = examples.build(self.cast)
        self.purchases = {key: Purchase.objects.get(title=it) for key, it in demo.TITLES.items()}
        self.vendor_cookies = {}
        self.scenes = {
            "decision": self._decision(),
            "signed": self._signed(),
            "check": self._check(),
            "pilot": self._pilot(),
            "scoring": self._scoring(),
            "gates": self._gates(),
            "offers": self._offers(),
            "spec": self._spec(),
            "library": self._library(),
            "people": self._people(),
        }
        self.scenes["manual"] = {"name": "tutorial"}
        self.scenes["further"] = self._further()
        self.scenes["attest"] = self.scenes["pilot"] | {"key": "consent"}
        self.scenes["probe"] = self._probe(self.scenes["pilot"])
        self.scenes["run"] = run_scene(self.cast, self.scenes["pilot"])
        self.scenes["appeal"] = self._appeal(self.scenes["pilot"])
        self.scenes["set"] = set_scene(self.cast, self.scenes["pilot"])
        self.scenes |= messaging_scenes(self.cast, self.scenes["decision"])
        summaries.renew(Purchase.objects.all())

    @property
    def titles(self):
        return [purchase.title for purchase in self.purchases.values()]

    def limited(self, roles, *, leads_another=False):
        """A new account with these roles in every purchase. Counsel has gates in "decision"."""
        name = " and ".join(roles)
        person = User.objects.create(name=name, email=f"{'.'.join(roles)}@example.com")
        for purchase in self.purchases.values():
            for role in roles:
                purchase.memberships.create(person=person, role=role)
        if "counsel" in roles:
            scene = self.scenes["decision"]
            for gate in {scene["number"], Evidence.objects.get(pk=scene["evidence_id"]).gate}:
                self.purchases["decision"].gate_assignments.update_or_create(
                    gate=gate, defaults={"person": person}
                )
        if leads_another:
            purchases.start(actor=person, title="Their own", spec=defaults.starter("annotation"))
        return Account(name, person, "", tokens.create(actor=person, name="Tests", days=1))

    def _basics(self, key):
        purchase = self.purchases[key]
        offer = purchase.offers.first()
        ids = {"purchase_id": purchase.pk, "number": 1, "person_id": self.cast["viewer"].pk}
        if offer:
            ids |= {"offer_id": offer.pk, "vendor_id": offer.vendor_id}
        return purchase, offer, ids

    def _vendor(self, offer):
        """The token of a link that the vendor's browser has unlocked."""
        link = links.grant(actor=self.cast.lead, offer=offer)
        client, form = Client(), {"passphrase": PASSPHRASE, "again": PASSPHRASE}
        assert client.post(f"{link.get_absolute_url()}passphrase/", form).status_code == 302
        self.vendor_cookies[link.token] = client.cookies
        offer.refresh_from_db()
        return link.token

    def _decision(self):
        purchase, offer, ids = self._basics("decision")
        failed = jobs.enqueue(task="example", label="Example", args={}, chain_id=purchase.chain_id)
        Job.objects.filter(pk=failed.pk).update(state=Job.State.FAILED)
        filed = offer.evidence.first()
        earlier = offer.earlier_judgements.create(
            gate=filed.gate, result="pass", judged_by=self.cast.lead, judged_at=now()
        )
        return ids | {
            "earlier_evidence_id": earlier.evidence.create(file=filed.file, added_at=now()).pk,
            "decision_id": purchase.decisions.get().pk,
            "evidence_id": offer.evidence.first().pk,
            "job_id": failed.pk,
            "proposal_id": offer.proposal_files.create(
                file=filed.file,
                content={
                    "blocks": [{"cells": ["QA", "$5"], "table": 1}],
                    "pages": 0,
                    "problem": "",
                },
                added_by=self.cast.lead,
            ).pk,
            "key": "no_pilot",
        }

    def _signed(self):
        _, offer, ids = self._basics("signed")
        token = self._vendor(offer)
        debriefs.release(actor=self.cast.lead, offer=offer)
        erratum = statements.issue_erratum(
            actor=self.cast.lead, record=self.record, correction="The title lacks a word."
        )
        jobs.run_queued_here()
        lot = offer.deliveries.filter(kind="lot").last()
        return ids | {
            "delivery_id": lot.pk,
            "invoice_id": billing.entered(self.cast.lead, offer, with_file=True).pk,
            "record_id": self.record.pk,
            "statement_id": erratum.pk,
            "token": token,
        }

    def _check(self):
        check = check_build.checked(self.cast.lead, episodes=1)
        return {"check_id": check.pk, "index": 0, "number": 0}

    def _pilot(self):
        _, offer, ids = self._basics("pilot")
        lead, delivery = self.cast.lead, offer.deliveries.get()
        batch = batches.start_upload(actor=lead, delivery=delivery, name="more.zip", size=100)
        entry = evidence.log_loader_time(actor=lead, delivery=delivery, hours=Decimal(1))
        token = self._vendor(offer)
        delivery.refresh_from_db()
        theirs = batches.start_upload(actor=None, delivery=delivery, name="own.zip", size=100)
        reports.share(actor=lead, delivery=delivery)
        return ids | {
            "episode_id": Episode.objects.filter(batch__delivery=delivery).first().pk,
            "kind": "pilot",
            "batch": theirs.number,
            "delivery_id": delivery.pk,
            "batch_id": batch.pk,
            "entry_id": entry.pk,
            "key": "camera_height",
            "token": token,
        }

    def _probe(self, ids):
        lead, delivery = self.cast.lead, Delivery.objects.get(pk=ids["delivery_id"])
        file = ContentFile(b"Never opened", name="own.zip")
        own = probes.add_dataset(actor=lead, purchase=delivery.purchase, name="Ours", file=file)
        probe = probes.start(actor=lead, delivery=delivery, reference=own)
        jobs.cancel(Job.objects.filter(pk=probe.job_id))
        return ids | {"probe_id": probe.pk}

    def _appeal(self, ids):
        delivery = Delivery.objects.get(pk=ids["delivery_id"])
        episode = episodes.usable(delivery).filter(reading__filmed=True).last()
        evidence.overrule(actor=self.cast.lead, episode=episode, usable=False, reason="Blurred")
        appeals.appeal(
            actor=self.cast.lead, delivery=delivery, episodes=[episode.pk], reason="Fine"
        )
        place = {"batch": episode.batch.number, "index": episode.index, "camera": 0}
        return ids | place | {"episode_id": episode.pk}

    def _scoring(self):
        purchase, offer, ids = self._basics("scoring")
        round = Round.objects.get(purchase=purchase)
        change = changes.ask(actor=self.cast.lead, round=round, offers=[offer], reason="It is late")
        return ids | {"round_id": round.pk, "change_id": change.pk, "key": "price"}

    def _gates(self):
        """No scorer has declared their interests here."""
        _, offer, ids = self._basics("gates")
        token = self._vendor(offer)
        evidence_requests.request(actor=self.cast.lead, offer=offer, gates=[1], message="More")
        return ids | {"token": token, "evidence_id": offer.evidence.first().pk}

    def _further(self):
        """A further order that was withdrawn, and so stands in nobody's way."""
        _, offer, ids = self._basics("signed")
        more = FurtherOrder(usable_hours=Decimal(10), reason="It helps")
        decision = further_orders.propose(actor=self.cast.lead, offer=offer, request=more)
        proposals.withdraw(actor=self.cast.lead, decision=decision, reason="Too early")
        return ids | {"decision_id": decision.pk}

    def _offers(self):
        purchase, _, ids = self._basics("offers")
        offer = purchase.offers.last()
        token = self._vendor(offer)
        submissions.attach(offer=offer, upload=ContentFile(b"A datasheet", name="sheet.txt"))
        asked = purchase.offers.exclude(clarifications=None).get().clarifications.get()
        return ids | {
            "offer_id": offer.pk,
            "token": token,
            "attachment_id": offer.attachments.get().uuid,
            "clarification_id": asked.pk,
        }

    def _spec(self):
        lead, (purchase, _, ids) = self.cast.lead, self._basics("criteria")
        settings = {"title": purchase.title, "approach": purchase.approach, "currency": "USD"}
        purchases.edit(actor=lead, purchase=purchase, tops_up_open_data=True, **settings)
        release = spec_notes.tie_release(actor=lead, version=purchase.spec, name="Policy 2")
        return ids | {
            "comment_id": spec_notes.comment(actor=lead, purchase=purchase, text="Why?").pk,
            "release_id": release.pk,
            "dataset_id": licences.add(actor=lead, purchase=purchase, name="DROID").pk,
        }

    def _library(self):
        lead, rubric = self.cast.lead, scorecards.rubric(self.purchases["scoring"])
        return {
            "bank_id": banks.create(actor=lead, bank=defaults.bank()).pk,
            "rubric_id": rubrics.save_to_library(actor=lead, name="Ours", rubric=rubric).pk,
            "name": "default",
            "key": "balanced",
        }

    def _people(self):
        admin = self.cast["admin"]
        left = people.invite(actor=admin, name="Former lead", email="former@example.com").person
        orphan = purchases.start(actor=left, title="Orphan", spec=defaults.starter("annotation"))
        people.set_active(actor=admin, person=left, active=False)
        invited = people.invite(actor=admin, name="Newcomer", email="new@example.com")
        return {
            "purchase_id": orphan.pk,
            "person_id": invited.person.pk,
            "token": invited.link.token,
            "token_id": self.cast.lead.api_tokens.get().pk,
            "uidb36": "1",
            "key": "expired",
        }
