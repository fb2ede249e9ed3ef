from datetime import timedelta
from decimal import Decimal

import pytest
import time_machine
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.http import HttpResponse
from django.template import engines
from django.urls import path
from django.utils import timezone
from django_cotton.compiler_regex import CottonCompiler
from rest_framework.parsers import MultiPartParser
from rest_framework.response import Response

import sheets
from core.api.base import Endpoint, SheetInput
from core.services import sheet_files
from core.views.sheet_import import SheetImport

pytestmark = pytest.mark.urls(__name__)

COLUMNS = [sheets.Column("item"), sheets.Column("hours", "number")]
AMBIGUOUS = b'item,hours\na,"1,234"\n'
PAGE = '<c-sheet-import :sheet="sheet" submit="Import">Total {{ sheet.result }}</c-sheet-import>'


def total(table):
    return sum((row["hours"] for row in table.rows), Decimal(0))


def page(request):
    sheet = SheetImport(request, COLUMNS, total)
    if sheet.confirmed:
        return HttpResponse(f"imported {sheet.result} from {sheet.file.name}")
    template = engines["django"].from_string(CottonCompiler().process(PAGE))
    response = HttpResponse(template.render({"sheet": sheet}, request))
    response.sheet = sheet
    return response


class Import(Endpoint):
    parser_classes = [MultiPartParser]

    def post(self, request):
        return Response(str(total(sheet_files.read(columns=COLUMNS, **self.read(SheetInput)))))


urlpatterns = [path("import/", page), path("api/import/", Import.as_view())]


def upload(content):
    return {"file": SimpleUploadedFile("hours.csv", content)}


def test_an_ambiguous_sheet_is_asked_about_then_previewed_then_imported(cast, web):
    client = web(cast.lead)
    assert "Preview" in client.get("/import/").text

    asked = client.post("/import/", upload(AMBIGUOUS)).sheet
    options = {option.label: option.value for option in asked.question.options}
    results = set()
    for value in options.values():
        reply = {"ticket": asked.ticket, f"answer:{asked.question.key}": value}
        assert "1 row in hours.csv" in client.post("/import/", reply).text
        results.add(client.post("/import/", {**reply, "confirm": ""}).text)

    assert results == {"imported 1234 from hours.csv", "imported 1.234 from hours.csv"}


def test_faults_are_listed_by_row_and_nothing_is_imported(cast, web):
    reply = web(cast.lead).post("/import/", upload(b"item,hours\na,1\nb,many\n") | {"confirm": ""})

    assert "Nothing was imported" in reply.text
    assert "Row 3, hours" in reply.text


def test_a_sheet_over_the_limit_is_refused_by_name(cast, web, settings):
    settings.MAX_SHEET_BYTES = 10

    reply = web(cast.lead).post("/import/", upload(AMBIGUOUS))

    assert reply.sheet.faults == ["hours.csv is over the limit of 10 bytes for a sheet."]


def test_a_held_sheet_is_one_persons_and_is_discarded_after_a_day(cast, web):
    ticket = web(cast.lead).post("/import/", upload(b"item,hours\na,1\n")).sheet.ticket

    assert "has expired" in web(cast.viewer).post("/import/", {"ticket": ticket}).text
    sheet_files.discard_old()
    assert default_storage.listdir("imports")[1] != []
    with time_machine.travel(timezone.now() + timedelta(hours=25)):
        sheet_files.discard_old()
    assert default_storage.listdir("imports")[1] == []


def test_the_api_names_the_field_that_settles_an_ambiguity(cast, api):
    client = api(cast.lead)

    error = client.post("/api/import/", upload(AMBIGUOUS), format="multipart").json()["error"]
    [(field, options)] = error["fields"].items()
    answer = options.removeprefix("One of: ").split()[0]
    reply = client.post("/api/import/", upload(AMBIGUOUS) | {field: answer}, format="multipart")

    assert error["code"] == "ambiguous"
    assert reply.json() in ("1234", "1.234")
