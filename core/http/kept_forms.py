"""Forms that were sent after their session had ended, kept for their authors to send again.

Each has a session row and a cookie of its own, so it outlasts other people's signing in and out
at that browser, and never enters their sessions.
"""

import re
from typing import TypedDict

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase

from core import canonical
from core.backends.sessions import SessionStore

#: Hidden fields: who the form was drawn for, its page's title, and which kept form it is.
AUTHOR, TITLE, KEPT = "form_author", "form_title", "kept_form"
COOKIE = "tengate_kept"
SECONDS = 7 * 24 * 3600
SECRET = re.compile("password|passphrase|^token$|^(first_)?code$")


class KeptForm(TypedDict):
    cookie: str
    author: str
    title: str
    path: str
    had_files: bool
    fields: list[tuple[str, str]]


def is_somebody_elses(request: HttpRequest) -> bool:
    """Whether the posted form was drawn for another person than the one signed in."""
    return request.user.is_authenticated and author(request) not in ("", str(request.user.pk))


def author(request: HttpRequest) -> str:
    """The id that a page's form carries, or "" for any other request."""
    is_form = request.method == "POST" and not request.path.startswith("/api/")
    return request.POST.get(AUTHOR, "") if is_form else ""


def keep(request: HttpRequest, response: HttpResponseBase) -> None:
    path = request.get_full_path()
    cookie = f"{_prefix(author(request))}{canonical.hash_text(path)[:8]}"
    store = SessionStore()
    store.set_expiry(SECONDS)
    store[KEPT] = KeptForm(
        cookie=cookie,
        author=author(request),
        title=request.POST.get(TITLE, "")[:200] or request.path,
        path=path,
        had_files=bool(request.FILES),
        fields=[
            (name, value)
            for name, values in request.POST.lists()
            for value in values
            if name not in ("csrfmiddlewaretoken", AUTHOR, TITLE, KEPT) and not SECRET.search(name)
        ],
    )
    store.save()
    response.set_cookie(
        cookie,
        str(store.session_key),
        max_age=SECONDS,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )


def waiting(request: HttpRequest) -> KeptForm | None:
    """The first that this browser keeps for the person who is signed in."""
    person = str(request.user.pk)
    for name, key in request.COOKIES.items():
        if name.startswith(_prefix(person)):
            form: KeptForm | None = SessionStore(key).get(KEPT)
            if form and form["author"] == person:
                return form
    return None


def forget(request: HttpRequest, response: HttpResponseBase) -> None:
    """Drop the kept form that the request sends again or discards, if there is one."""
    cookie = request.POST.get(KEPT, "")
    if cookie.startswith(_prefix(str(request.user.pk))) and cookie in request.COOKIES:
        SessionStore(request.COOKIES[cookie]).delete()
        response.delete_cookie(cookie, samesite="Lax")


def _prefix(person: str) -> str:
    return f"{COOKIE}_{canonical.hash_text(person)[:8]}_"
