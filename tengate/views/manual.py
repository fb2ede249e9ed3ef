"""The manual needs no sign-in: vendors read it, and it says nothing about this installation."""

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from tengate.manual import pages


@login_not_required
@require_safe
def page(request: HttpRequest, name: str = pages.CONTENTS) -> HttpResponse:
    if name not in pages.names():
        raise Http404
    shown = pages.page(name)
    chapters = [
        (chapter, any(link.url == shown.url for link in chapter.links))
        for chapter in pages.chapters()
    ]
    context = {"page": shown, "chapters": chapters, "is_contents": name == pages.CONTENTS}
    return render(request, "manual/page.html", context)
