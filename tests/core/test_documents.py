from datetime import UTC, datetime
from decimal import Decimal

import pytest

from core.documents import Document, Number
from core.errors import DomainError
from core.templatetags import display


class Sample(Document):
    country: str
    weight: Number


def test_yaml_keeps_decimals_exact_and_words_as_words():
    sample = Sample.from_yaml("country: NO\nweight: 10.10\n")

    assert (sample.country, sample.weight) == ("NO", Decimal("10.1"))
    assert sample.to_json() == {"country": "NO", "weight": "10.1"}
    assert Sample.from_yaml(sample.to_yaml()) == sample


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("country: &a x\nweight: *a", "aliases"),
        ("[" * 33 + "]" * 33, "limit of 32 levels"),
        ("country: " + "x" * 2_000_000, "limit of 2,000,000 bytes"),
        ("country: [", "not valid YAML"),
        ("country: x\nweight: 1e999999", "Line 2, weight: This number is too large"),
        ("country: x\nweight: NaN", "weight: Input should be a finite number"),
        ("country: x\nweight: 1\ncolour: red", "colour: Extra inputs"),
        ("country: x\nweight: 1\nweight: 2", "Line 3 repeats the key “weight”"),
    ],
    ids=["alias", "depth", "size", "syntax", "huge", "NaN", "unknown key", "repeated key"],
)
def test_bad_yaml_is_refused_with_its_cause(source, message):
    with pytest.raises(DomainError, match=message):
        Sample.from_yaml(source)


def test_figures_round_half_up_for_display_only():
    assert display.number(Decimal("1234.50")) == "1,234.5"
    assert display.number(Decimal("0.125"), 2) == "0.13"
    assert display.number(Decimal("-0.001"), 1) == "0.0"
    assert display.percent(Decimal("0.97333"), 2) == "97.33%"
    assert display.money(Decimal("90866.666"), "USD") == "USD\xa090,866.67"
    assert display.money(None, "USD") == "–"


def test_a_time_names_its_zone(settings):
    settings.TIME_ZONE = "Asia/Tokyo"

    assert display.when(datetime(2026, 3, 1, 23, 30, tzinfo=UTC)) == "2 Mar 2026, 08:30 JST"


def test_a_users_markdown_runs_and_fetches_nothing():
    html = display.prose("**a** <script>b</script> ![c](file:///etc/hostname) [d](javascript:e)")

    assert "<strong>a</strong>" in html
    assert not any(tag in html for tag in ("<script", "<img", "<a "))
