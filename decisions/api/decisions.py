import json
from typing import Any

from django.utils import timezone
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import DocumentField, Endpoint, ReasonInput
from core.api.queries import Filter
from core.auth import attempts
from core.canonical import jsonable
from decisions import access
from decisions.exports import unprintable
from decisions.models import Approval, Decision
from decisions.rules import award, proposed_terms
from decisions.rules.award import Proposal
from decisions.rules.snapshot import Order
from decisions.selectors import decision_content, starting_terms
from decisions.services import proposals, sealing, signing
from procurement import access as purchases
from procurement.models import Role


class SignatureInput(serializers.Serializer[Any]):
    content_hash = serializers.CharField(help_text="Of the proposal that you have read.")
    password = serializers.CharField(trim_whitespace=False, max_length=500, required=False)
    confirmation = serializers.CharField(
        max_length=200,
        required=False,
        help_text="With single sign-on, in place of the password: copy it from Your account.",
    )
    code = serializers.CharField(
        max_length=20, required=False, help_text="Of your second factor, if you have one."
    )
    signed = serializers.BooleanField(default=True, help_text="False refuses, and needs a comment.")
    comment = serializers.CharField(default="", allow_blank=True)


class SignerReplacementInput(ReasonInput):
    absent = serializers.IntegerField()
    deputy = serializers.IntegerField()


class ApprovalSerializer(serializers.ModelSerializer[Approval]):
    class Meta:
        model = Approval
        fields = ["person", "signed", "comment", "given_at"]


class PlaceSerializer(serializers.Serializer[unprintable.Place]):
    section = serializers.CharField(help_text="The heading in the record.")
    excerpt = serializers.CharField(help_text="The text around it, as it would be printed.")


class UnprintableSerializer(serializers.Serializer[unprintable.Character]):
    character = serializers.CharField()
    code = serializers.CharField(help_text="Such as U+1FAE9. It is printed in square brackets.")
    name = serializers.CharField(allow_blank=True, help_text="In Unicode, if it has one.")
    places = PlaceSerializer(many=True, help_text="The first few.")


class DecisionSerializer(serializers.ModelSerializer[Decision]):
    kind = serializers.CharField(help_text="award, or further_order for more on a contract.")
    warnings = serializers.ListField(
        child=serializers.CharField(), help_text="Of a schedule that cannot be met. Each is a risk."
    )
    order = DocumentField(Order)
    approvals = ApprovalSerializer(many=True)
    record = serializers.IntegerField(source="record.pk", allow_null=True)

    class Meta:
        model = Decision
        fields = [
            "id",
            "number",
            "state",
            "order",
            "content_hash",
            "author",
            "proposed_at",
            "signers",
            "approvals",
            "end_reason",
            "job",
            "record",
            "kind",
            "warnings",
        ]


class WholeDecisionSerializer(DecisionSerializer):
    risks = serializers.SerializerMethodField(help_text="As signed, money and dates first.")
    unprintable = serializers.SerializerMethodField(
        help_text="Until it is sealed: the record's characters that no font on the server has."
    )
    text = serializers.CharField(help_text="The frozen JSON. `content_hash` is its SHA-256.")
    overtaken = serializers.SerializerMethodField(help_text="What has changed, and so voids it.")

    class Meta(DecisionSerializer.Meta):
        fields = [*DecisionSerializer.Meta.fields, "overtaken", "text", "unprintable", "risks"]

    def get_risks(self, decision: Decision) -> list[str]:
        return json.loads(decision.text)["risks"]

    @extend_schema_field(UnprintableSerializer(many=True))
    def get_unprintable(self, decision: Decision) -> Any:
        found = unprintable.in_record(sealing.snapshot(decision)) if decision.is_live else []
        return [UnprintableSerializer(each).data for each in found]

    def get_overtaken(self, decision: Decision) -> str:
        return decision_content.change_since(decision) if decision.is_live else ""


class CandidateSerializer(serializers.Serializer[Any]):
    offer = serializers.IntegerField()
    vendor = serializers.CharField()
    blocks = serializers.ListField(child=serializers.CharField())
    to_justify = serializers.DictField(child=serializers.CharField())
    proposed_terms = serializers.DictField(
        help_text="The fields of `Terms`, but `price` is null if the offer states none."
    )
    starting_terms = serializers.DictField(
        help_text="For a superseding proposal: the contract's terms, with what the vendor has "
        "revised since. Without a contract, those proposed, less the hours accepted from others."
    )


class ReadinessSerializer(serializers.Serializer[Any]):
    blockers = serializers.ListField(child=serializers.CharField())
    offers = CandidateSerializer(many=True)


class DecisionFilter(Filter):
    state = serializers.ChoiceField(Decision.State.choices)


class Readiness(Endpoint):
    serializer_class = ReadinessSerializer

    def get(self, request: Request, purchase_id: int) -> Response:
        """Read what blocks a proposal. Each offer has its own blocks, and its proposed terms."""
        purchase = purchases.purchase(self.actor, purchase_id)
        access.require_reader(self.actor, purchase)
        if purchase.spec is None:
            return self.one({"blockers": ["The spec is not published."], "offers": []})
        present = decision_content.CurrentPurchase(purchase)
        basis, today = present.basis, timezone.localdate()
        offers = [
            {
                "offer": offer.id,
                "vendor": offer.vendor,
                "blocks": award.blocks(basis, offer),
                "to_justify": award.to_justify(basis, [offer]),
                "proposed_terms": jsonable(proposed_terms.propose(basis, offer, today=today)),
                "starting_terms": jsonable(starting_terms.by_offer(present, [offer])[offer.id]),
            }
            for offer in basis.offers
        ]
        return self.one({"blockers": present.blockers(), "offers": offers})


class Decisions(Endpoint):
    serializer_class = DecisionSerializer
    query_class = DecisionFilter

    @extend_schema(responses=DecisionSerializer(many=True))
    def get(self, request: Request, purchase_id: int) -> Response:
        """List a purchase's proposals."""
        return self.many(access.decisions(self.actor, purchases.purchase(self.actor, purchase_id)))

    @extend_schema(request=Proposal, responses={201: DecisionSerializer})
    def post(self, request: Request, purchase_id: int) -> Response:
        """Freeze a proposal, and ask every approver to sign it."""
        purchase = purchases.purchase(self.actor, purchase_id, Role.LEAD)
        proposal = self.read_document(Proposal)
        made = proposals.propose(actor=self.actor, purchase=purchase, proposal=proposal)
        return self.one(made, status=201)


class OneDecision(Endpoint):
    serializer_class = WholeDecisionSerializer

    def get(self, request: Request, decision_id: int) -> Response:
        """Read a proposal, with its frozen content."""
        return self.one(access.decision(self.actor, decision_id))


class Signatures(Endpoint):
    serializer_class = DecisionSerializer

    @extend_schema(request=SignatureInput, responses={201: DecisionSerializer})
    def post(self, request: Request, decision_id: int) -> Response:
        """Sign or refuse. A token is not enough: show again who you are, as at sign-in."""
        decision = access.decision_to_sign(self.actor, decision_id)
        body = self.read(SignatureInput)
        if not attempts.allowed(request._request, self.actor):
            raise exceptions.Throttled(detail=attempts.TOO_MANY)
        signing.answer(actor=self.actor, decision=decision, **body)
        return self.one(decision, status=201)


class Withdrawal(Endpoint):
    serializer_class = DecisionSerializer

    @extend_schema(request=ReasonInput)
    def post(self, request: Request, decision_id: int) -> Response:
        """Withdraw a proposal."""
        decision = access.decision(self.actor, decision_id, Role.LEAD)
        proposals.withdraw(actor=self.actor, decision=decision, **self.read(ReasonInput))
        return self.one(decision)


class SignerReplacement(Endpoint):
    serializer_class = DecisionSerializer

    @extend_schema(request=SignerReplacementInput)
    def post(self, request: Request, decision_id: int) -> Response:
        """Replace an approver who is away."""
        decision = access.decision(self.actor, decision_id, Role.LEAD)
        body = self.read(SignerReplacementInput)
        for name in ("absent", "deputy"):
            body[name] = purchases.colleague(self.actor, decision.purchase, body[name])
        proposals.replace_signer(actor=self.actor, decision=decision, **body)
        return self.one(decision)


class Reopening(Endpoint):
    @extend_schema(request=ReasonInput, responses={204: None})
    def post(self, request: Request, purchase_id: int) -> Response:
        """Reopen a signed purchase. The next record to be sealed supersedes the present one."""
        purchase = purchases.purchase(self.actor, purchase_id, Role.LEAD)
        proposals.reopen(actor=self.actor, purchase=purchase, **self.read(ReasonInput))
        return Response(status=204)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, purchase_id: int) -> Response:
        """Close a reopened purchase and keep its record, if nothing was changed."""
        purchase = purchases.purchase(self.actor, purchase_id, Role.LEAD)
        proposals.keep_record(actor=self.actor, purchase=purchase)
        return Response(status=204)
