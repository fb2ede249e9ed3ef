"""A thread shows on its subject's page. These pages take its form, and show a refusal."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from core.http.requests import Request, posted, require_form_methods
from messaging.access import comments as access
from messaging.forms.comments import NewCommentForm
from messaging.models import Subject
from messaging.services import comments
from procurement.access import admits
from procurement.models import Role


@require_form_methods
def on_offer(request: Request, offer_id: int) -> HttpResponse:
    return _thread(request, access.offer_subject(request.user, offer_id))


@admits(Role.COUNSEL)
@require_form_methods
def on_gate(request: Request, offer_id: int, number: int) -> HttpResponse:
    return _thread(request, access.gate_subject(request.user, offer_id, number))


@require_form_methods
def on_episode(request: Request, episode_id: int) -> HttpResponse:
    return _thread(request, access.episode_subject(request.user, episode_id))


@admits(Role.COUNSEL)
@require_POST
def delete(request: Request, comment_id: int) -> HttpResponse:
    comment = access.comment(request.user, comment_id)
    comments.delete(actor=request.user, comment=comment)
    messages.success(request, "Your comment is deleted.")
    return redirect(comment.subject.url)


@admits(Role.COUNSEL)
@require_POST
def dismiss(request: Request, comment_id: int) -> HttpResponse:
    comments.dismiss(actor=request.user, comment=access.comment(request.user, comment_id))
    return redirect("home")


def _thread(request: Request, subject: Subject) -> HttpResponse:
    form = NewCommentForm(posted(request))
    if form.is_valid():
        with form.catching_refusals():
            comments.add(actor=request.user, subject=subject, **form.cleaned_data)
            return redirect(subject.url)
    context = {"purchase": subject.offer.purchase, "subject": subject, "form": form}
    return render(request, "messaging/comments.html", context)
