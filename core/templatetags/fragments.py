"""Parts of pages that are slow to render and seldom differ from one request to the next."""

import hashlib
import uuid
from typing import Any

from django import template
from django.core.cache.backends.locmem import LocMemCache
from django.template.base import Parser, Token, token_kwargs
from pydantic_core import to_json

register = template.Library()

_rendered = LocMemCache("fragments", {"TIMEOUT": None, "OPTIONS": {"MAX_ENTRIES": 200}})
#: In characters. With the number of entries, it bounds a process's memory.
LARGEST_KEPT = 200_000


class FragmentNode(template.Node):
    def __init__(self, values: dict[str, Any], nodelist: template.NodeList) -> None:
        self.values, self.nodelist, self.name = values, nodelist, uuid.uuid4()

    def render(self, context: template.Context) -> str:
        values = {name: value.resolve(context) for name, value in self.values.items()}
        key = hashlib.sha256(to_json([self.name, context.autoescape, values])).hexdigest()
        if (html := _rendered.get(key)) is None:
            alone = template.Context(values, autoescape=context.autoescape)
            alone.template = context.template
            html = self.nodelist.render(alone)
            if len(html) <= LARGEST_KEPT:
                _rendered.set(key, html)
        return html


@register.tag
def fragment(parser: Parser, token: Token) -> FragmentNode:
    """`{% fragment table=claims %}…{% endfragment %}` renders once for equal values.

    The content sees those values and nothing else, so it is never stale and never another
    person's. They are documents, dataclasses or plain data; a database row is refused.
    """
    values = token_kwargs(token.split_contents()[1:], parser)
    nodelist = parser.parse(("endfragment",))
    parser.delete_first_token()
    return FragmentNode(values, nodelist)
