from collections.abc import Iterable
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import QueryDict
from django.utils import timezone

from core.errors import DomainError
from core.forms import Form, ReasonField, explained
from pilots.models import Delivery, Episode
from pilots.selectors import rejections


class TickedField(forms.Field):
    """The values of the boxes that were ticked in a table, which the template draws."""

    widget = forms.MultipleHiddenInput

    def __init__(self, label: str) -> None:
        super().__init__(label=label, required=False)


class AppealForm(Form):
    episodes = TickedField("Episodes")
    everything = forms.BooleanField(required=False)
    reason = ReasonField(
        label="Why should they count?",
        help_text="Say what the buyer should look at. An episode can be appealed once.",
    )

    def chosen(self, delivery: Delivery, listed: QuerySet[Episode]) -> list[int]:
        """The ids of the ticked episodes, or of all that are `listed` and can be appealed."""
        if self.cleaned_data["everything"]:
            found = rejections.appealable(delivery).filter(pk__in=listed.values("pk"))
            return list(found.values_list("pk", flat=True))
        places = rejections.shown(delivery).values_list("pk", "batch__number", "index")
        by_key = {rejections.key_of(batch, index): pk for pk, batch, index in places}
        ticked = self.cleaned_data["episodes"] or []
        if not by_key.keys() >= set(ticked):
            raise DomainError.at("episodes", "A selected episode is no longer in this list.")
        return [by_key[key] for key in ticked]


class MailedAppealForm(AppealForm):
    reason = ReasonField(label="The vendor's reason", help_text="In their words. They can read it.")
    received_on = forms.DateField(
        label="Received on",
        initial=timezone.localdate,
        widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"),
    )


class EpisodeAppealForm(Form):
    reason = ReasonField(
        label="Why should it count?",
        help_text="Say what the buyer should look at. An episode can be appealed once.",
    )


class AppealRulingForm(Form):
    upheld = forms.TypedChoiceField(
        label="Ruling", coerce=lambda value: value == "yes", widget=forms.RadioSelect
    )
    reason = ReasonField(help_text="The vendor is sent this. You can't undo a ruling.")

    def __init__(self, data: QueryDict | None, *, delivery: Delivery, **kwargs: Any) -> None:
        super().__init__(data, **kwargs)
        if delivery.state == Delivery.State.ACCEPTED:
            effect = "The hours are added to the accepted lot as an adjustment."
        elif delivery.is_lot:
            effect = "The hours count as usable."
        else:
            effect = "The hours count as usable. A decision that is being signed must start again."
        upheld, dismissed = explained("Uphold", effect), explained("Dismiss", "Nothing changes.")
        self.set_choices("upheld", [("yes", upheld), ("no", dismissed)])


class AppealsRulingForm(AppealRulingForm):
    appeals = TickedField("Appeals")
    everything = forms.BooleanField(required=False)
    #: The latest appeal that the page knew, so that "all" leaves out any that came since.
    latest = forms.IntegerField(widget=forms.HiddenInput, required=False)

    def chosen(self, waiting: Iterable[int]) -> list[int]:
        """The ids of the ticked appeals, or of all that the page showed as `waiting`."""
        if self.cleaned_data["everything"]:
            return [pk for pk in waiting if pk <= (self.cleaned_data["latest"] or 0)]
        ticked = forms.IntegerField()
        try:
            return [ticked.clean(each) for each in self.cleaned_data["appeals"] or []]
        except forms.ValidationError as error:
            raise DomainError.at("appeals", "Choose the appeals from the list.") from error
