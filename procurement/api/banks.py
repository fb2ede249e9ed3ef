from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import DocumentField, Download, Endpoint, RevisionField, SheetInput
from core.api.queries import Filter, by_id
from core.services import sheet_files
from procurement import access
from procurement.access import banks as bank_access
from procurement.exports import bank_files
from procurement.models import Purchase, Role
from procurement.models.banks import QuestionBank
from procurement.rules import bank_sheet
from procurement.rules.questions import Bank
from procurement.selectors import defaults
from procurement.services import banks, purchases


class NewBankInput(serializers.Serializer[Any]):
    bank = DocumentField(Bank)


class BankChangeInput(NewBankInput):
    revision = RevisionField()


class BankSheetInput(SheetInput):
    title = serializers.CharField(max_length=200)


class QuestionSheetInput(SheetInput):
    revision = serializers.IntegerField(help_text="Of the questions that it replaces.")


class StandardBankSerializer(NewBankInput):
    name = serializers.CharField()


class AskedQuestionsSerializer(BankChangeInput):
    fixed = serializers.BooleanField()


class QuestionBankSerializer(serializers.ModelSerializer[QuestionBank]):
    bank = DocumentField(Bank, source="document")

    class Meta:
        model = QuestionBank
        fields = ["id", "bank", "revision", "owner", "saved_at"]


def _asked(purchase: Purchase) -> dict[str, object]:
    return {
        "bank": purchase.bank,
        "revision": banks.questions_revision(purchase),
        "fixed": purchases.method_is_fixed(purchase),
    }


class BankFilter(Filter):
    owner = by_id("A person.")


class Asked(Endpoint):
    serializer_class = AskedQuestionsSerializer

    def get(self, request: Request, purchase_id: int) -> Response:
        """Read the questions that a purchase puts to its vendors."""
        return self.one(_asked(access.purchase(self.actor, purchase_id)))

    @extend_schema(request=BankChangeInput)
    def put(self, request: Request, purchase_id: int) -> Response:
        """Replace a purchase's questions."""
        purchase = access.purchase(self.actor, purchase_id, Role.LEAD)
        banks.set_questions(actor=self.actor, purchase=purchase, **self.read(BankChangeInput))
        return self.one(_asked(purchase))


class AskedImport(Endpoint):
    serializer_class = AskedQuestionsSerializer
    parser_classes = [MultiPartParser]

    @extend_schema(request=QuestionSheetInput)
    def post(self, request: Request, purchase_id: int) -> Response:
        """Replace the questions with those of a sheet."""
        purchase = access.purchase(self.actor, purchase_id, Role.LEAD)
        body = self.read(QuestionSheetInput)
        table = sheet_files.read(body["file"], bank_sheet.COLUMNS, body["answers"])
        bank = bank_files.read(table, title=purchase.bank.title)
        banks.set_questions(
            actor=self.actor, purchase=purchase, bank=bank, revision=body["revision"]
        )
        return self.one(_asked(purchase))


class AskedSheet(Download):
    def get(self, request: Request, purchase_id: int) -> HttpResponseBase:
        """Download a purchase's questions as XLSX."""
        return bank_files.workbook(access.purchase(self.actor, purchase_id).bank)


class StandardBanks(Endpoint):
    serializer_class = StandardBankSerializer

    @extend_schema(responses=StandardBankSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the banks that come with Tengate."""
        return self.many([{"name": key, "bank": defaults.bank(key)} for key in defaults.BANKS])


class StandardBankSheet(Download):
    def get(self, request: Request, name: str) -> HttpResponseBase:
        """Download a standard bank as XLSX."""
        return bank_files.workbook(bank_access.standard(name))


class Banks(Endpoint):
    serializer_class = QuestionBankSerializer
    query_class = BankFilter

    @extend_schema(responses=QuestionBankSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the team's own banks."""
        return self.many(bank_access.stored())

    @extend_schema(request=NewBankInput, responses={201: QuestionBankSerializer})
    def post(self, request: Request) -> Response:
        """Make a bank."""
        return self.one(banks.create(actor=self.actor, **self.read(NewBankInput)), status=201)


class BankImport(Endpoint):
    serializer_class = QuestionBankSerializer
    parser_classes = [MultiPartParser]

    @extend_schema(request=BankSheetInput, responses={201: QuestionBankSerializer})
    def post(self, request: Request) -> Response:
        """Make a bank from a sheet."""
        body = self.read(BankSheetInput)
        table = sheet_files.read(body["file"], bank_sheet.COLUMNS, body["answers"])
        bank = bank_files.read(table, title=body["title"])
        return self.one(banks.create(actor=self.actor, bank=bank), status=201)


class OneBank(Endpoint):
    serializer_class = QuestionBankSerializer

    def get(self, request: Request, bank_id: int) -> Response:
        """Read a bank."""
        return self.one(bank_access.bank(bank_id))

    @extend_schema(request=BankChangeInput)
    def put(self, request: Request, bank_id: int) -> Response:
        """Replace a bank's questions."""
        stored = bank_access.editable(self.actor, bank_id)
        banks.save(actor=self.actor, stored=stored, **self.read(BankChangeInput))
        return self.one(stored)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, bank_id: int) -> Response:
        """Delete a bank. Purchases keep their own copies."""
        banks.delete(actor=self.actor, stored=bank_access.editable(self.actor, bank_id))
        return Response(status=204)


class BankSheet(Download):
    def get(self, request: Request, bank_id: int) -> HttpResponseBase:
        """Download a bank as XLSX."""
        return bank_files.workbook(bank_access.bank(bank_id).document)
