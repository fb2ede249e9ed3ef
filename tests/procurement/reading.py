"""A page's words, as a person would read them."""

import html
import re


def words(response):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", response.text)).split())
