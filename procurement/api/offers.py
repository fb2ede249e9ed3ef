from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import DocumentField, Endpoint, ReasonInput, RevisionField, SheetInput
from core.api.queries import Filter, containing
from core.services import sheet_files
from procurement import access
from procurement.exports import workbooks
from procurement.models import Offer, OfferRevision, Role, Vendor
from procurement.rules import workbook
from procurement.rules.questions import Answers
from procurement.services import offers, participation, vendor_names


class ContactInput(serializers.Serializer[Any]):
    contact_name = serializers.CharField(max_length=120, default="", allow_blank=True)
    contact_email = serializers.EmailField(max_length=254, default="", allow_blank=True)


class ContactChangeInput(ContactInput):
    revision = RevisionField(default=0)


class VendorInput(ContactInput):
    name = serializers.CharField(max_length=200)


class VendorNameInput(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=200)


class CircumstancesInput(serializers.Serializer[Any]):
    replaces = serializers.IntegerField(default=0, help_text="The number of the current revision.")
    reason = serializers.CharField(
        default="", help_text="Needed for a revision, and once the RFP has closed."
    )
    late = serializers.BooleanField(default=False, help_text="It arrived after the deadline.")


class TypedInput(CircumstancesInput):
    confirms_stale = serializers.BooleanField(
        default=False, help_text="The vendor stands by the stale answers that this repeats."
    )


class OfferRevisionInput(TypedInput):
    answers = DocumentField(Answers)


class WorkbookInput(SheetInput, CircumstancesInput):
    pass


class AnswerFileInput(TypedInput):
    question = serializers.CharField(help_text="The key of a question that asks for a file.")
    file = serializers.FileField()


class AdmissionInput(ReasonInput):
    until = serializers.DateTimeField()


class VendorSerializer(serializers.ModelSerializer[Vendor]):
    class Meta:
        model = Vendor
        fields = ["id", "name"]


class OfferSerializer(serializers.ModelSerializer[Offer]):
    vendor = serializers.CharField()
    vendor_id = serializers.IntegerField()
    revision = RevisionField(source="contact_revision", help_text="Of the contact.")

    class Meta:
        model = Offer
        fields = [
            "id",
            "purchase",
            "vendor",
            "vendor_id",
            "contact_name",
            "contact_email",
            "state",
            "lateness",
            "admitted_until",
            "shortlisted",
            "revision",
        ]


class OfferRevisionSerializer(serializers.ModelSerializer[OfferRevision]):
    answers = DocumentField(Answers)

    class Meta:
        model = OfferRevision
        fields = ["number", "answers", "source", "reason", "entered_by", "entered_at"]


class OfferFilter(Filter):
    vendor = containing("vendor__name")
    state = serializers.ChoiceField(Offer.State.choices)
    shortlisted = serializers.BooleanField()


class VendorFilter(Filter):
    name = containing("name")


class Vendors(Endpoint):
    serializer_class = VendorSerializer
    query_class = VendorFilter

    @extend_schema(responses=VendorSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the vendors of your purchases, by name."""
        return self.many(access.vendors(self.actor))


class Offers(Endpoint):
    serializer_class = OfferSerializer
    query_class = OfferFilter

    @extend_schema(responses=OfferSerializer(many=True))
    def get(self, request: Request, purchase_id: int) -> Response:
        """List a purchase's vendors, with the state of each offer."""
        return self.many(access.offers(self.actor, access.purchase(self.actor, purchase_id)))

    @extend_schema(request=VendorInput, responses={201: OfferSerializer})
    def post(self, request: Request, purchase_id: int) -> Response:
        """Add a vendor, whose offer is then awaited."""
        purchase = access.purchase(self.actor, purchase_id, Role.LEAD)
        offer = offers.add_vendor(actor=self.actor, purchase=purchase, **self.read(VendorInput))
        return self.one(offer, status=201)


class OneOffer(Endpoint):
    serializer_class = OfferSerializer

    def get(self, request: Request, offer_id: int) -> Response:
        """Read an offer's vendor, contact and state."""
        return self.one(access.offer(self.actor, offer_id))

    @extend_schema(request=ContactChangeInput)
    def put(self, request: Request, offer_id: int) -> Response:
        """Change the vendor's contact."""
        offer = access.offer(self.actor, offer_id, Role.LEAD)
        offers.set_contact(actor=self.actor, offer=offer, **self.read(ContactChangeInput))
        return self.one(offer)

    def delete(self, request: Request, offer_id: int) -> Response:
        """Remove a vendor that has no link and has made no offer."""
        offers.remove_vendor(actor=self.actor, offer=access.offer(self.actor, offer_id, Role.LEAD))
        return Response(status=204)


class Renaming(Endpoint):
    serializer_class = OfferSerializer

    @extend_schema(request=VendorNameInput)
    def post(self, request: Request, offer_id: int) -> Response:
        """Correct the vendor's name in this purchase. Its `vendor_id` may change."""
        offer = access.offer(self.actor, offer_id, Role.LEAD)
        vendor_names.correct(actor=self.actor, offer=offer, **self.read(VendorNameInput))
        return self.one(offer)


class Revisions(Endpoint):
    serializer_class = OfferRevisionSerializer

    @extend_schema(responses=OfferRevisionSerializer(many=True))
    def get(self, request: Request, offer_id: int) -> Response:
        """List an offer's answers, the current revision first."""
        return self.many(access.revisions(access.offer(self.actor, offer_id)))

    @extend_schema(request=OfferRevisionInput, responses={201: OfferRevisionSerializer})
    def post(self, request: Request, offer_id: int) -> Response:
        """Enter or revise the answers on the vendor's behalf."""
        offer = access.offer(self.actor, offer_id, Role.LEAD)
        revision = offers.enter_answers(
            actor=self.actor, offer=offer, **self.read(OfferRevisionInput)
        )
        return self.one(revision, status=201)


class FilledWorkbook(Endpoint):
    serializer_class = OfferRevisionSerializer
    parser_classes = [MultiPartParser]

    @extend_schema(request=WorkbookInput, responses={201: OfferRevisionSerializer})
    def post(self, request: Request, offer_id: int) -> Response:
        """Enter or revise the answers from the workbook that the vendor filled in."""
        offer = access.offer(self.actor, offer_id, Role.LEAD)
        entry = self.read(WorkbookInput)
        table = sheet_files.read(entry["file"], workbook.COLUMNS, entry["answers"])
        entry["answers"] = workbooks.answers_in(table, offer.purchase, entry["answers"])
        return self.one(offers.import_workbook(actor=self.actor, offer=offer, **entry), status=201)


class AnswerFile(Endpoint):
    serializer_class = OfferRevisionSerializer
    parser_classes = [MultiPartParser]

    @extend_schema(request=AnswerFileInput, responses={201: OfferRevisionSerializer})
    def post(self, request: Request, offer_id: int) -> Response:
        """Answer a question that asks for a file, in a revision that keeps the other answers."""
        offer = access.offer(self.actor, offer_id, Role.LEAD)
        entry = self.read(AnswerFileInput)
        entry["uploads"] = {entry.pop("question"): entry.pop("file")}
        entry["answers"] = offer.answers or Answers(currency=offer.purchase.currency)
        return self.one(offers.enter_with_files(actor=self.actor, offer=offer, **entry), status=201)


class AnswersReconfirmation(Endpoint):
    serializer_class = OfferRevisionSerializer

    @extend_schema(request=ReasonInput, responses={201: OfferRevisionSerializer})
    def post(self, request: Request, offer_id: int) -> Response:
        """Record that the vendor stands by the answers that an amendment made stale."""
        offer = access.offer(self.actor, offer_id, Role.LEAD)
        revision = offers.reconfirm(actor=self.actor, offer=offer, **self.read(ReasonInput))
        return self.one(revision, status=201)


class Admission(Endpoint):
    serializer_class = OfferSerializer

    @extend_schema(request=AdmissionInput)
    def post(self, request: Request, offer_id: int) -> Response:
        """Let the vendor submit after the RFP has closed."""
        offer = access.offer(self.actor, offer_id, Role.LEAD)
        participation.admit_late(actor=self.actor, offer=offer, **self.read(AdmissionInput))
        return self.one(offer)


class Withdrawal(Endpoint):
    serializer_class = OfferSerializer

    @extend_schema(request=ReasonInput)
    def post(self, request: Request, offer_id: int) -> Response:
        """Record that the vendor declined, or withdrew their offer."""
        offer = access.offer(self.actor, offer_id, Role.LEAD)
        participation.withdraw(actor=self.actor, offer=offer, **self.read(ReasonInput))
        return self.one(offer)


class Reinstatement(Endpoint):
    serializer_class = OfferSerializer

    @extend_schema(request=ReasonInput)
    def post(self, request: Request, offer_id: int) -> Response:
        """Bring back a vendor that declined or withdrew."""
        offer = access.offer(self.actor, offer_id, Role.LEAD)
        participation.reinstate(actor=self.actor, offer=offer, **self.read(ReasonInput))
        return self.one(offer)
