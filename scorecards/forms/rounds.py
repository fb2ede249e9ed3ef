from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django import forms
from django.db.models import Model
from django.http import QueryDict

from core.forms import Form, ReasonField, ReasonForm, RevisionField, explained
from core.models import User
from procurement.models import Offer, Role
from scorecards.models import Round, Scorecard
from scorecards.rules.interests import described
from scorecards.selectors.results import Result


def several(label: str, labels: Mapping[Any, str], **options: Any) -> forms.Field:
    """Tick boxes that give back the rows themselves. The service says if too few are ticked."""
    rows: dict[str, Model] = {str(row.pk): row for row in labels}
    return forms.TypedMultipleChoiceField(
        label=label,
        choices=[(pk, labels[row]) for pk, row in rows.items()],
        coerce=rows.get,
        required=False,
        widget=forms.CheckboxSelectMultiple,
        **options,
    )


def person(label: str, people: Iterable[User], *, nobody: str = "", **options: Any) -> forms.Field:
    rows = {str(each.pk): each for each in people}
    return forms.TypedChoiceField(
        label=label,
        choices=[("", nobody or "Choose…"), *((pk, str(each)) for pk, each in rows.items())],
        coerce=rows.get,
        empty_value=None,
        required=not nobody,
        **options,
    )


class DeclarationForm(Form):
    #: The vendors that were on the page. One added since then is left undeclared.
    seen = forms.CharField(widget=forms.HiddenInput, required=False)
    none = forms.BooleanField(
        required=False,
        label="I have no conflict of interest with these vendors",
        help_text="Apart from any that I describe here.",
    )
    recuse = forms.BooleanField(
        required=False, label="Recuse me from each offer in which I describe an interest"
    )

    def __init__(
        self, data: QueryDict | None, *, offers: Sequence[Offer], new: Sequence[Offer]
    ) -> None:
        super().__init__(data, initial={"seen": " ".join(str(offer.pk) for offer in new)})
        self.offers, self.new = offers, new
        for offer in offers:
            self.fields[str(offer.pk)] = forms.CharField(
                label=f"My interest in {offer}", required=False
            )

    @property
    def interests(self) -> list[forms.BoundField]:
        return [self[str(offer.pk)] for offer in self.offers]

    def clean(self) -> None:
        data = self.cleaned_data
        typed = {offer: described(data.get(str(offer.pk), "")) for offer in self.offers}
        self.conflicts = {offer.pk: text for offer, text in typed.items() if text}
        if self.conflicts and not data.get("recuse"):
            names = ", ".join(str(offer) for offer, text in typed.items() if text)
            self.add_error("recuse", f"Tick this to stop scoring {names}, or clear what you wrote.")
        seen = data.get("seen", "").split()
        clear = {o.pk: "" for o in self.new if str(o.pk) in seen and o.pk not in self.conflicts}
        if clear and not data.get("none"):
            self.add_error("none", "Tick this, or describe your interest in each vendor.")
        self.conflicts |= clear
        if not self.conflicts:
            self.add_error(None, "Describe your interest in a vendor.")


class StartForm(Form):
    def __init__(
        self, data: QueryDict | None, *, results: Sequence[Result], scorers: Sequence[User]
    ) -> None:
        super().__init__(data)
        self.fields["offers"] = several(
            "Offers",
            {result.offer: _offer_label(result) for result in results},
            initial=[result.offer.pk for result in results if result.is_due],
        )
        away = _replaced(results)
        self.fields["scorers"] = several(
            "Scorers",
            {
                each: explained(str(each), away[each]) if each in away else str(each)
                for each in scorers
            },
            initial=[each.pk for each in scorers if each not in away],
            help_text="At least two. Anyone with a conflict of interest skips that offer.",
        )


def _replaced(results: Sequence[Result]) -> dict[User, str]:
    """Who was away at the end of their latest round, with words that say so."""
    cards = [card for result in results for card in result.cards if not card.recused]
    away: dict[User, str] = {}
    for card in sorted(cards, key=lambda card: (card.round_id, _has_left(card))):
        if _has_left(card):
            away[card.scorer] = f"Replaced in round {card.round.number}. Tick if they are back."
        else:
            away.pop(card.scorer, None)
    return away


def _has_left(card: Scorecard) -> bool:
    return card.state == Scorecard.State.REPLACED or card.reconciler != card.scorer


def _offer_label(result: Result) -> str:
    if len(result.markable) < len(result.lines):
        names = ", ".join(criterion.name for criterion in result.markable)
        return explained(str(result.offer), f"Only: {names}. Its other marks are kept.")
    return explained(str(result.offer), result.pending) if result.cards else str(result.offer)


class DropForm(ReasonForm):
    def __init__(self, data: QueryDict | None, *, round: Round, **options: Any) -> None:
        super().__init__(data, **options)
        self.cards = [c for c in round.scorecards.select_related("offer__vendor") if c.is_active]
        self.fields["offers"] = several("Offers", {c.offer: str(c.offer) for c in self.cards})
        self.order_fields(["offers"])


class ReplaceForm(DropForm):
    def __init__(self, data: QueryDict | None, *, round: Round, leaving: str = "") -> None:
        super().__init__(data, round=round, initial={"scorer": leaving})
        recused = [c for c in self.cards if c.recused and str(c.scorer_id) == leaving]
        self.initial["offers"] = [card.offer_id for card in recused or self.cards]
        spare = len(self.cards) > 2 * len({card.offer_id for card in self.cards})
        self.fields["scorer"] = person(
            "Scorer to replace", (card.reconciler for card in self.cards)
        )
        self.fields["replacement"] = person(
            "Who takes their place",
            round.purchase.holders(Role.SCORER),
            nobody="Nobody, as two scorers remain" if spare else "",
            help_text="They need the scorer role, which you can give under Team.",
        )
        self.order_fields(["scorer", "replacement", "offers"])


class DeadlockForm(Form):
    reason = ReasonField(label="What you cannot agree on")

    def __init__(self, data: QueryDict | None, *, referees: Iterable[User]) -> None:
        super().__init__(data)
        self.fields["referee"] = person("Third person", referees)
        self.order_fields(["referee"])


class ShortlistForm(Form):
    revision = RevisionField()

    def __init__(self, data: QueryDict | None, *, offers: Sequence[Offer], revision: int) -> None:
        super().__init__(data, initial={"revision": revision})
        self.fields["offers"] = several(
            "Finalists",
            {offer: str(offer) for offer in offers},
            initial=[offer.pk for offer in offers if offer.shortlisted],
        )
