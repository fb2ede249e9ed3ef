"""Turns a file of docs/ into HTML whose links and images point into this site."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.templatetags.static import static
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.token import Token

FOLDER = settings.ASSET_DIR / "docs"
#: A page's name is its path under docs/, without ".md".
CONTENTS = "README"


@dataclass(frozen=True)
class Link:
    text: str
    url: str


@dataclass(frozen=True)
class Page:
    title: str
    url: str
    html: SafeString
    sections: tuple[Link, ...]


@dataclass(frozen=True)
class Chapter:
    title: str
    links: list[Link]


@cache
def names() -> frozenset[str]:
    return frozenset(
        path.relative_to(FOLDER).with_suffix("").as_posix() for path in FOLDER.rglob("*.md")
    )


def url(part: str) -> str:
    """The address of a page's name, with or without `#anchor`."""
    name, mark, anchor = part.partition("#")
    path = reverse("manual") if name == CONTENTS else reverse("manual_page", args=[name])
    return path + mark + anchor


@cache
def page(name: str) -> Page:
    """`name` is one of `names()`."""
    tokens = _parse(name)
    return Page(
        title=next(_headings(tokens, "h1")).text,
        url=url(name),
        # The files ship with Tengate, and the parser escapes any HTML in them.
        html=mark_safe(_markdown.renderer.render(tokens, _markdown.options, {})),
        sections=tuple(_headings(tokens, "h2")),
    )


@cache
def chapters() -> list[Chapter]:
    """Each section of the contents page, with the pages that it lists."""
    found: list[Chapter] = []
    for before, token in pairwise(_parse(CONTENTS)):
        if before.type == "heading_open" and before.tag == "h2":
            found.append(Chapter(_text(token), []))
        elif found:
            found[-1].links.extend(
                Link(text.content, str(link.attrs["href"]))
                for link, text in pairwise(token.children or ())
                if link.type == "link_open"
            )
    return found


def _parse(name: str) -> list[Token]:
    tokens = _markdown.parse((FOLDER / f"{name}.md").read_text(encoding="utf-8"))
    heading = ""
    for token, following in pairwise(tokens):
        if token.type == "heading_open":
            heading = _text(following)
            token.attrs["id"] = _anchor(heading)
        elif token.type == "table_open":
            token.meta["label"] = heading
        # A column's alignment comes as an inline style, which the content security policy blocks.
        elif token.attrs.pop("style", None) == "text-align:right":
            token.attrs["class"] = "num"
        for child in token.children or ():
            for key in child.attrs.keys() & {"href", "src"}:
                child.attrs[key] = _address(str(child.attrs[key]), name)
    return tokens


def _address(target: str, name: str) -> str:
    """Where a link that is relative to the file `name` leads on this site."""
    parts = urlsplit(target)
    if parts.scheme or not parts.path:
        return target
    path = posixpath.normpath(posixpath.join(posixpath.dirname(name), parts.path))
    if not path.endswith(".md"):
        return static(f"manual/{path}")
    return url(path.removesuffix(".md") + (f"#{parts.fragment}" if parts.fragment else ""))


def _anchor(heading: str) -> str:
    """As GitHub makes them, so that one link serves both places."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def _text(inline: Token) -> str:
    return "".join(child.content for child in inline.children or ())


def _headings(tokens: list[Token], tag: str) -> Iterator[Link]:
    for token, inline in pairwise(tokens):
        if token.type == "heading_open" and token.tag == tag:
            yield Link(_text(inline), f"#{token.attrs['id']}")


# What scrolls sideways on a narrow screen has to take the keyboard's focus.


def _open_table(renderer: Any, tokens: list[Token], index: int, *rest: object) -> str:
    box = '<div class="scroll" role="group" aria-label="{}" tabindex="0"><table>'
    return format_html(box, tokens[index].meta["label"])


def _close_table(*arguments: object) -> str:
    return "</table></div>"


def _code(renderer: Any, tokens: list[Token], index: int, *rest: object) -> str:
    return format_html('<pre tabindex="0"><code>{}</code></pre>', tokens[index].content)


_markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
_markdown.add_render_rule("table_open", _open_table)
_markdown.add_render_rule("table_close", _close_table)
_markdown.add_render_rule("fence", _code)
_markdown.add_render_rule("code_block", _code)
