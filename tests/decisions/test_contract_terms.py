"""A term that is added to `Terms` fails here until every place that must show it does."""

from django.urls import reverse
from django.utils.html import strip_tags

from pilots.services import lots
from procurement.rules.contract_rates import RateCard
from procurement.rules.terms import Terms
from tests.decisions import build, pdfs

RATES = RateCard(qa_rate="6.5", mask_rate=20, mask_share=10, setup_fee=900).to_json()
# A value that is not the default; its words on the decision's pages and in the record; and its
# words on the pages of lots.
TERMS = {
    "usable_hours": ("1234", "Usable hours 1,234", "of 1,234 usable hours"),
    "weekly_hours": ("77", "at 77 per week", "77 usable hours"),
    "end_date": ("2099-06-30", "End date 30 Jun 2099", "30 Jun 2099"),
    "price": ("43.21", "43.21", "43.21"),
    "price_per": ("usable_hour", "43.21 per usable hour", "43.21 per usable hour"),
    "currency": ("USD", "USD 43.21", "USD 43.21"),
    "committed_yield": ("87", "Committed yield 87%", "87%"),
    # It does not apply at this price. test_what_is_stated.py has it at a price per raw hour.
    "recollection_threshold": ("13", "rejected hours are never paid for", "per usable hour"),
    "label_accuracy": ("96", "At least 96%", "96%"),
    "delivery_format": ("Zarr", "Format Zarr", "Zarr"),
    "conditions": (["Faces are blurred"], "Faces are blurred", "Faces are blurred"),
    "may_reaudit": (False, "Right to re-audit No", "no right to audit again"),
    "appeal_days": (21, "Appeal period 21 days", "Appeal period: 21 days"),
    "rate_card": (RATES, "QA USD 6.50 per raw hour", "QA: USD 6.50 per raw hour"),
}
AGREED = {name: value for name, (value, _, _) in TERMS.items()}


def words(html):
    return " ".join(strip_tags(html.replace("<", " <")).split())


def missing(text, *, of_lots=False):
    return [name for name, (_, *shown) in TERMS.items() if shown[of_lots] not in text]


def test_the_table_above_has_every_term():
    assert list(TERMS) == list(Terms.model_fields)
    assert [name for name, term in Terms.model_fields.items() if term.default == AGREED[name]] == []


def test_every_term_goes_from_the_form_to_the_pages_api_record_and_lots(cast, web, api, own_key):
    purchase, (offer,) = build.informal(cast)
    lead, root = web(cast.lead), f"/api/v1/purchases/{purchase.pk}"
    readiness = api(cast.lead).get(f"{root}/decision-readiness/").json()
    assert set(readiness["offers"][0]["proposed_terms"]) == set(TERMS)

    url = f"{reverse('decision_propose', args=[purchase.pk])}?offer={offer.pk}"
    ((_, fields),) = lead.get(url).context["form"].groups()
    # The currency is the offer's own.
    named = {field.name.partition("-")[2] for field in fields}
    assert named == set(TERMS) - {"currency", "rate_card"}
    typed = {f"{offer.pk}-{name}": value for name, value in AGREED.items() if name in named}
    typed |= {f"rates-{offer.pk}-{name}": value for name, value in RATES.items()}
    lead.post(url, typed | {"reason": build.REASON, "revision": 0})

    decision = purchase.decisions.get()
    shown = api(cast.lead).get(f"/api/v1/decisions/{decision.pk}/").json()
    assert shown["order"]["awards"][0]["terms"] == AGREED
    assert missing(words(lead.get(reverse("decision", args=[purchase.pk])).text)) == []
    signing = web(cast.approver).get(reverse("decision_sign", args=[decision.pk]))
    assert missing(words(signing.text)) == []

    record = build.seal(decision)
    printed = pdfs.poppler("pdftotext", build.read(record.file), "-layout", then=["-"])
    assert missing(" ".join(printed.split())) == []

    offer.refresh_from_db()
    lot = lots.open_lot(actor=cast.lead, offer=offer)
    pages = (reverse("lots", args=[purchase.pk]), lot.get_absolute_url())
    assert missing(" ".join(words(lead.get(page).text) for page in pages), of_lots=True) == []
