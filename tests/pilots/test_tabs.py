"""Five tabs lead to every page of a delivery, and optional features stay out of sight."""

import re

from django.urls import reverse

from pilots.services import reports
from pilots.templatetags.delivery_tabs import TABS
from tests.pilots import build

#: At the start of a word, since a random CSRF token may hold "gold".
OPTIONAL = re.compile(r"\b(?:gold|routing|calibration|yield tree|processing check)", re.IGNORECASE)


def links(page, bar):
    found = re.search(rf'<nav class="{bar}".*?</nav>', page, re.DOTALL)
    return re.findall(r'<a\s+href="([^"]+)"([^>]*)>', found[0]) if found else []


def pages_by_clicking(client, delivery):
    tabs = links(client.get(delivery.get_absolute_url()).text, "tabs")
    assert len(tabs) == 5
    found = {}
    for tab, _ in tabs:
        for url, _ in links(client.get(tab).text, "subtabs") or [(tab, "")]:
            found[url] = page = client.get(url).text
            assert [to for to, more in links(page, "tabs") if "aria-current" in more] == [tab]
    return found


def test_every_page_is_two_clicks_away(cast, web):
    pilot = build.reported(cast, build.planned(cast, build.offer(cast), pipeline_gates=True))
    reports.share(actor=cast.lead, delivery=pilot)
    pages = pages_by_clicking(web(cast.lead), pilot)
    assert set(pages) == {reverse(n, args=[pilot.pk]) for each in TABS.values() for n in each}
    assert len(pages) == 12
    assert not any(re.search("pipeline gate|ingest gate", each, re.I) for each in pages.values())
    assert "The ingest gate is not settled." in pilot.result.reasons
    assert "The ingest check is not settled." in pilot.reasons


def test_what_is_not_switched_on_is_not_mentioned_but_its_address_works(cast, web):
    pilot = build.reported(cast, build.planned(cast, build.offer(cast), review_share="0.1"))
    client = web(cast.lead)
    pages = pages_by_clicking(client, pilot)
    assert len(pages) == 10
    assert {url: found for url, page in pages.items() if (found := OPTIONAL.findall(page))} == {}
    page = client.get(reverse("delivery_pipeline", args=[pilot.pk])).text
    assert "Processing checks are off" in page
