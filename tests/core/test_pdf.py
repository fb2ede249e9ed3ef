import builtins
from io import BytesIO

import pytest
from pypdf import PdfReader

from core import pdf
from core.errors import DomainError


@pytest.fixture
def render(settings, tmp_path):
    engine = settings.TEMPLATES[0]
    settings.TEMPLATES = [engine | {"DIRS": [tmp_path, *engine["DIRS"]]}]

    def render(body, **context):
        source = '{% extends "pdf/base.html" %}{% block content %}' + body + "{% endblock %}"
        (tmp_path / "page.html").write_text(source)
        return PdfReader(BytesIO(pdf.render("page.html", context)))

    return render


def test_a_chart_takes_its_tone_from_its_classes(render, settings):
    settings.PAPER_SIZE = "letter"
    chart = '<g class="bad"><rect class="fill" width="9" height="9"/></g>'

    (page,) = render(f'<svg class="chart" viewBox="0 0 90 9">{chart}</svg>').pages

    fills = [
        tuple(round(255 * part) for part in operands)
        for operands, operator in page.get_contents().operations
        if operator in (b"rg", b"scn")
    ]
    assert (0xB3, 0x26, 0x1E) in fills
    assert page.mediabox.upper_right == (612, 792)


def test_a_template_cannot_read_a_file(render, tmp_path):
    (tmp_path / "own.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')

    with pytest.raises(DomainError, match="may not load a file"):
        render('<img src="{{ address }}">', address=(tmp_path / "own.svg").as_uri())


def test_a_server_without_pango_says_what_to_install(render, monkeypatch):
    real = builtins.__import__

    def without_pango(name, *args, **kwargs):
        if name == "weasyprint":
            raise OSError("cannot load library 'libpango-1.0-0'")
        return real(name, *args, **kwargs)

    monkeypatch.setattr(builtins, "__import__", without_pango)

    with pytest.raises(DomainError, match="apt install libpango"):
        render("Anything")
