"""The manual is served whole, its links work, and every page of the site leads to its part."""

import re
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import urldefrag, urljoin

import pytest
from django.contrib.staticfiles import finders
from django.template.loader import render_to_string
from django.test import Client
from django.urls import URLResolver, get_resolver

from tengate.manual import pages, parts
from tests.access import guards

pytestmark = pytest.mark.django_db

ROOT = Path(__file__).parents[1]


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.ids, self.targets, self.help = [], [], None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.ids += [attributes["id"]] if "id" in attributes else []
        self.targets += [attributes[key] for key in ("href", "src") if key in attributes]
        if "help" in attributes.get("class", "").split():
            self.help = attributes["href"]


@pytest.fixture
def served():
    """Each page of the manual by its address, as somebody without an account gets it."""
    client, found = Client(), {}
    for url in map(pages.url, pages.names()):
        response = client.get(url)
        response.body = response.content
        assert (url, response.status_code) == (url, 200)
        assert list(guards.faults(response, "manual_page", "nobody")) == []
        found[url] = Parsed(response.text)
    return found


def leads_somewhere(address, served):
    path, anchor = urldefrag(address)
    if path.startswith("/static/"):
        return ".." not in path and finders.find(path.removeprefix("/static/")) is not None
    return path in served and (not anchor or served[path].ids.count(anchor) == 1)


def routes(patterns=None):
    """The name and the view's module of each route outside the API."""
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        if not isinstance(entry, URLResolver):
            yield entry.name, entry.callback.__module__
        elif entry.namespace != "api":
            yield from routes(entry.url_patterns)


def test_every_link_and_image_leads_to_a_page_a_heading_or_a_file_of_the_manual(served):
    broken = [
        f"{url}: {target}"
        for url, page in served.items()
        for target in page.targets
        if not target.startswith("https://") and not leads_somewhere(urljoin(url, target), served)
    ]

    assert broken == []


def test_every_link_of_the_readme_leads_to_a_file_and_a_heading(served):
    links = re.findall(r"\]\((?!http)([^)#]*)(#[^)]*|)\)", (ROOT / "README.md").read_text())

    assert [path for path, _ in links if not (ROOT / path).is_file()] == []
    for path, anchor in links:
        if anchor:
            part = path.removeprefix("docs/").removesuffix(".md") + anchor
            assert leads_somewhere(pages.url(part), served), part


def test_the_contents_and_the_readme_list_every_page():
    listed = [link.url for chapter in pages.chapters() for link in chapter.links]
    readme = (ROOT / "README.md").read_text()

    assert sorted(listed) == sorted(map(pages.url, pages.names() - {pages.CONTENTS}))
    assert [name for name in pages.names() if f"(docs/{name}.md)" not in readme] == []


def test_every_file_that_the_source_cites_is_there():
    sources = [*ROOT.glob("[!.]*/**/*.py"), ROOT / "docker-compose.yml", ROOT / ".env.example"]
    cited = {
        name for path in sources for name in re.findall(r"docs/([\w/-]+)\.md", path.read_text())
    }

    assert "operations" in cited
    assert cited - pages.names() == set()


def test_every_route_has_a_part():
    assert [route for route in routes() if parts.part_for(*route) is None] == []


def test_every_part_is_in_the_manual(served):
    missing = {it for it in parts.PARTS.values() if not leads_somewhere(pages.url(it), served)}

    assert missing == set()


def test_every_row_of_the_table_names_a_route_or_a_module_of_views():
    assert parts.PARTS.keys() - {key for it in routes() for key in parts.candidates(*it)} == set()


def test_a_vendors_pages_lead_only_to_parts_for_vendors():
    found = {parts.part_for(*it).partition("#")[0] for it in routes() if "portal" in it[1]}

    assert found == {"guides/vendors", "guides/check-and-send"}


@pytest.mark.parametrize(
    ("path", "part"),
    [
        ("/", "/manual/roles/"),
        ("/library/", "/manual/guides/specs/#keep-your-own-question-banks"),
        ("/portfolio/", "/manual/guides/decision/#see-all-purchases-and-vendors"),
        ("/portfolio/spend/", "/manual/guides/invoices/#track-spend"),
        ("/no-such-page/", "/manual/"),
    ],
)
def test_a_page_links_to_its_part(cast, web, path, part):
    assert Parsed(web(cast.lead).get(path).text).help == part


def test_an_error_page_that_is_drawn_without_a_request_links_to_the_contents():
    assert Parsed(render_to_string("error.html")).help == "/manual/"


@pytest.mark.parametrize("name", ["missing", "guides", "api.md", "../README", "%2e%2e/README"])
def test_only_the_manuals_pages_are_served(name):
    assert Client().get(f"/manual/{name}/").status_code == 404


def test_a_page_keeps_its_tables_alignment_and_escapes_code():
    assert '<td class="num">45</td>' in pages.page("guides/starting").html
    assert "48 &gt; keys/encryption-key" in pages.page("security").html
