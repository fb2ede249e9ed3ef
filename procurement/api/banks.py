from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import DocumentField, Download, Endpoint, SheetInput
from core.services import sheet_files
from procurement import access, bank_files, defaults
from procurement.access import banks as bank_access
from procurement.models import Purchase, Role
from procurement.models.banks import QuestionBank
from procurement.rules import bank_sheet
from procurement.rules.questions import Bank
from procurement.services import banks, purchases


class NewBankInput(serializers.Serializer[Any]):
    bank = DocumentField(Bank)


class BankInput(NewBankInput):
    revision = serializers.IntegerField(help_text="Send back the one that you read.")


class BankSheetInput(SheetInput):
    title = serializers.CharField(max_length=200)


class QuestionSheetInput(SheetInput):
    revision = serializers.IntegerField(help_text="Of the questions that it replaces.")


class StandardBankSerializer(NewBankInput):
    name = serializers.CharField()


class AskedQuestionsSerializer(BankInput):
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


class Asked(Endpoint):
    serializer_class = AskedQuestionsSerializer

    def get(self, request: Request, purchase_id: int) -> Response:
        """The questions that this purchase puts to its vendors."""
        return self.one(_asked(access.purchase(self.actor, purchase_id)))

    @extend_schema(request=BankInput)
    def put(self, request: Request, purchase_id: int) -> Response:
        purchase = access.purchase(self.actor, purchase_id, Role.LEAD)
        banks.set_questions(actor=self.actor, purchase=purchase, **self.read(BankInput))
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
        return bank_files.workbook(access.purchase(self.actor, purchase_id).bank)


class StandardBanks(Endpoint):
    serializer_class = StandardBankSerializer

    @extend_schema(responses=StandardBankSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.many([{"name": key, "bank": defaults.bank(key)} for key in defaults.BANKS])


class Banks(Endpoint):
    serializer_class = QuestionBankSerializer

    @extend_schema(responses=QuestionBankSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The team's own banks."""
        return self.many(bank_access.own())

    @extend_schema(request=NewBankInput, responses={201: QuestionBankSerializer})
    def post(self, request: Request) -> Response:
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
        return self.one(bank_access.bank(bank_id))

    @extend_schema(request=BankInput)
    def put(self, request: Request, bank_id: int) -> Response:
        stored = bank_access.editable(self.actor, bank_id)
        banks.save(actor=self.actor, stored=stored, **self.read(BankInput))
        return self.one(stored)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, bank_id: int) -> Response:
        banks.delete(actor=self.actor, stored=bank_access.editable(self.actor, bank_id))
        return Response(status=204)


class BankSheet(Download):
    def get(self, request: Request, bank_id: int) -> HttpResponseBase:
        return bank_files.workbook(bank_access.bank(bank_id).document)
