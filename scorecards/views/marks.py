from collections.abc import Callable

from django.contrib import messages
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from core.db.prefetching import prefetch
from core.http.requests import Request, is_autosave, not_autosaved, posted, require_form_methods
from core.templatetags.display import number
from procurement.models import Role
from procurement.selectors import costs, offer_eligibility
from scorecards import access
from scorecards.forms.marks import MarksForm, SubmitForm, read_autosave
from scorecards.models import Round
from scorecards.selectors import mark_evidence, marking
from scorecards.selectors.marking import Cell, Sheet
from scorecards.services import marks

#: The label and address of the page on which a cell is marked.
Paging = Callable[[Round, Cell], tuple[str, str]]


def _offer_page(round: Round, cell: Cell) -> tuple[str, str]:
    return str(cell.offer), reverse("marks_by_offer", args=[round.pk, cell.offer.pk])


def _criterion_page(round: Round, cell: Cell) -> tuple[str, str]:
    return cell.criterion.name, reverse("marks_by_criterion", args=[round.pk, cell.criterion.key])


@require_safe
def resume(request: Request, round_id: int) -> HttpResponse:
    """To the first offer that is not finished."""
    round = access.scoring_round(request.user, round_id, Role.SCORER)
    for sheet in _sheets(request, round):
        if sheet.done < len(sheet.cells):
            return redirect("marks_by_offer", round.pk, sheet.card.offer_id)
    return redirect("marks_submit", round.pk)


@require_form_methods
def by_offer(request: Request, round_id: int, offer_id: int) -> HttpResponse:
    return _mark(request, round_id, _offer_page)


@require_form_methods
def by_criterion(request: Request, round_id: int, key: str) -> HttpResponse:
    return _mark(request, round_id, _criterion_page)


@require_form_methods
def submit(request: Request, round_id: int) -> HttpResponse:
    """The marks to check before they are submitted; afterwards, the receipt."""
    round = access.scoring_round(request.user, round_id, Role.SCORER)
    sheets = _sheets(request, round)
    revision = marking.revision(sheet.card for sheet in sheets)
    form = SubmitForm(posted(request), initial={"revision": revision})
    if form.is_valid():
        with form.catching_refusals():
            marks.submit(actor=request.user, round=round, **form.cleaned_data)
            after = (
                "They stay hidden until every scorer has submitted."
                if round.is_blind
                else "Every scorer has submitted, so the marks are now visible."
            )
            messages.success(request, f"Your marks are submitted. {after}")
            return redirect("scoring", round.purchase_id)
    prefetch([round.purchase], "amendments")
    prefetch((sheet.card.offer for sheet in sheets), "revisions")
    context = {
        "purchase": round.purchase,
        "round": round,
        "form": form,
        "sheets": sheets,
        "lacking": sum(len(sheet.cells) - sheet.done for sheet in sheets),
        "submitted": all(sheet.card.is_submitted for sheet in sheets),
    }
    return render(request, "scorecards/submit.html", context)


def _mark(request: Request, round_id: int, paging: Paging) -> HttpResponse:
    if is_autosave(request) and (sent := read_autosave(request.POST)):
        # Scorers send these as they type, so no page and no form is built for them.
        round = access.round_to_save_in(request.user, round_id)
        return _autosaved(marks.save(actor=request.user, round=round, **sent))
    round = access.scoring_round(request.user, round_id, Role.SCORER)
    sheets = _sheets(request, round)
    by_offer = paging is _offer_page
    groups: dict[object, list[Cell]] = {}
    for cell in (cell for sheet in sheets for cell in sheet.cells):
        groups.setdefault(cell.card.offer_id if by_offer else cell.criterion.key, []).append(cell)
    pages = {paging(round, group[0]): group for group in groups.values()}
    here = next((page for page in pages if page[1] == request.path), None)
    if here is None:
        raise Http404
    check = reverse("marks_submit", args=[round.pk])
    unsent = {sheet.card.offer: sheet for sheet in sheets if not sheet.card.is_submitted}
    cells = [cell for cell in pages[here] if cell.offer in unsent]
    if not cells and request.method != "POST":
        return redirect(check)
    # With nothing left to mark, a post goes on to the service, which says why it is refused.
    cells = cells or pages[here]
    revision = marking.revision({cell.card for cell in cells})
    form = MarksForm(posted(request), cells=cells, revision=revision)
    urls = [None, *(url for _, url in pages), check]
    before, after = (urls[urls.index(request.path) + step] for step in (-1, 1))
    if form.is_valid():
        with form.catching_refusals():
            seen = form.cleaned_data["revision"]
            saved = marks.save(actor=request.user, round=round, marks=form.marks(), revision=seen)
            return _autosaved(saved) if is_autosave(request) else redirect(after or check)
    if is_autosave(request):
        return not_autosaved(form)
    rubric, figures = access.rubric(round.purchase), _figures(sheets)
    prefetch([round.purchase], *offer_eligibility.PURCHASE_PREFETCH, *costs.PURCHASE_PREFETCH)
    prefetch({cell.offer for cell in cells}, *mark_evidence.PREFETCH)
    context = {
        "purchase": round.purchase,
        "round": round,
        "rubric": rubric,
        "form": form,
        "title": here[0],
        "by_offer": by_offer,
        "first": cells[0],
        "pages": [(*page, not any(cell.lack for cell in on_it)) for page, on_it in pages.items()],
        "before": before,
        "is_last": after == check,
        "progress": figures["progress"],
        "rows": [
            {
                "cell": cell,
                "grounds": mark_evidence.evidence_for(cell.offer, rubric, cell.criterion),
                "mark": form[f"{cell.name}.mark"],
                "note": form[f"{cell.name}.note"],
                "total": figures[f"total-{cell.offer.pk}"],
            }
            for cell in cells
        ],
    }
    return render(request, "scorecards/mark.html", context)


def _autosaved(saved: marks.SavedMarks) -> JsonResponse:
    return JsonResponse({"revision": saved.revision, "figures": _figures(saved.sheets)})


def _sheets(request: Request, round: Round) -> list[Sheet]:
    prefetch([round.purchase], "rubric_versions")
    return marking.sheets(access.own_scorecards(request.user, round), access.rubric(round.purchase))


def _figures(sheets: list[Sheet]) -> dict[str, str]:
    """By the `data-figure` that shows each."""
    cells = [cell for sheet in sheets for cell in sheet.cells]
    return {
        "progress": f"{sum(not cell.lack for cell in cells)} of {len(cells)} marks done",
        **{f"total-{s.card.offer_id}": f"{number(s.total)} of {number(s.out_of)}" for s in sheets},
        **{f"lack-{c.name}": c.lack if c.given.mark is not None else "" for c in cells},
    }
