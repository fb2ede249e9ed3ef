from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import DocumentField, Endpoint
from procurement import access
from procurement.models import Offer, OfferRevision, Role
from procurement.rules.questions import Answers, Bank
from procurement.services import offers


class VendorInput(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=200)
    contact_name = serializers.CharField(max_length=120, default="", allow_blank=True)
    contact_email = serializers.EmailField(max_length=254, default="", allow_blank=True)


class AnswersInput(serializers.Serializer[Any]):
    answers = DocumentField(Answers)
    replaces = serializers.IntegerField(default=0, help_text="The number of the current revision.")
    reason = serializers.CharField(default="", help_text="Needed for a revision.")


class OfferSerializer(serializers.ModelSerializer[Offer]):
    vendor = serializers.CharField()

    class Meta:
        model = Offer
        fields = [
            "id",
            "purchase",
            "vendor",
            "contact_name",
            "contact_email",
            "state",
            "shortlisted",
        ]


class OfferRevisionSerializer(serializers.ModelSerializer[OfferRevision]):
    answers = DocumentField(Answers)

    class Meta:
        model = OfferRevision
        fields = ["number", "answers", "source", "reason", "entered_by", "entered_at"]


class QuestionsSerializer(serializers.Serializer[Any]):
    bank = DocumentField(Bank)


class Questions(Endpoint):
    serializer_class = QuestionsSerializer

    def get(self, request: Request, purchase_id: int) -> Response:
        """What this purchase asks its vendors. Answers are keyed by the questions' parts."""
        return self.one(access.purchase(self.actor, purchase_id))


class Offers(Endpoint):
    serializer_class = OfferSerializer

    @extend_schema(responses=OfferSerializer(many=True))
    def get(self, request: Request, purchase_id: int) -> Response:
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
        return self.one(access.offer(self.actor, offer_id))


class Revisions(Endpoint):
    serializer_class = OfferRevisionSerializer

    @extend_schema(responses=OfferRevisionSerializer(many=True))
    def get(self, request: Request, offer_id: int) -> Response:
        """The offer's answers, the current revision first."""
        return self.many(access.revisions(access.offer(self.actor, offer_id)))

    @extend_schema(request=AnswersInput, responses={201: OfferRevisionSerializer})
    def post(self, request: Request, offer_id: int) -> Response:
        """Enter or revise the answers on the vendor's behalf."""
        offer = access.offer(self.actor, offer_id, Role.LEAD)
        revision = offers.enter_answers(actor=self.actor, offer=offer, **self.read(AnswersInput))
        return self.one(revision, status=201)
