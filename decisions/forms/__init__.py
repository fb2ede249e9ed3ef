from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import groupby
from typing import Any, NamedTuple

from django import forms
from django.db.models import QuerySet
from django.http import QueryDict

from core.auth.reauthentication import ProofForm
from core.documents import plain
from core.errors import DomainError
from core.forms import Form, NumberField, ReasonField, ReasonForm, RevisionField, TextField
from core.models import Entry, User
from core.templatetags.display import day
from decisions.exports.trail import TOPICS
from decisions.models import Decision
from decisions.rules import award, proposed_terms, schedule
from decisions.rules.award import Proposal
from decisions.rules.basis import Basis, RecordedOffer
from decisions.rules.earlier_contracts import EarlierContract
from procurement.models import Role
from procurement.rules.contract_rates import LABELS, SETUP_FEE, STORAGE, RateCard
from procurement.rules.terms import APPEAL_DAYS, MOST_APPEAL_DAYS, Terms

DAY = forms.DateInput({"type": "date"}, "%Y-%m-%d")
JUSTIFICATIONS = {
    "rank_justification": "Justification for not choosing the top-ranked offer",
    "pilot_justification": "Justification for awarding without a passed pilot",
}


class RateGroups(NamedTuple):
    charged: list[forms.BoundField]
    #: Those at 0, which stay folded away.
    others: list[forms.BoundField]


class ProposalForm(Form):
    """Each offer's terms are fields named `<offer id>-<term>` and `rates-<offer id>-<rate>`."""

    revision = forms.IntegerField(widget=forms.HiddenInput, initial=0)
    reason = ReasonField(
        label="Why", rows=4, help_text="A few sentences for leadership. Printed on page one."
    )

    def __init__(
        self,
        data: QueryDict | None,
        *,
        basis: Basis,
        offers: Sequence[RecordedOffer],
        earlier: Proposal | None,
        starting: Mapping[int, dict[str, Any]],
        contracts: Sequence[EarlierContract],
        typed: dict[str, Any],
    ) -> None:
        """It starts from what was typed, else from the `earlier` texts and the `starting` terms."""
        super().__init__(data)
        self.offers = offers
        self.contracts = {each.offer: each for each in contracts}
        self.departures = award.to_justify(basis, offers)
        for name, cause in self.departures.items():
            self.fields[name] = TextField(
                label=JUSTIFICATIONS[name],
                help_text=f"{cause} Printed on page one.",
                error_messages={"required": "Say why the award is still right."},
            )
        self.initial = earlier.model_dump(exclude={"awards"}) if earlier else {}
        for offer in offers:
            terms = starting[offer.id]
            further = [each for each in terms["conditions"] if each not in offer.conditions]
            for name, field in _term_fields(basis, offer).items():
                value = "\n".join(further) if name == "conditions" else terms[name]
                field.initial = plain(value) if isinstance(value, Decimal) else value
                self.fields[f"{offer.id}-{name}"] = field
            rates = terms["rate_card"] or RateCard.offered_in(offer.costing.quote).model_dump()
            for name, field in _rate_card_fields(offer.answers.currency).items():
                field.initial = plain(rates[name])
                self.fields[f"rates-{offer.id}-{name}"] = field
            self._add_contract(offer)
        self.initial |= typed
        for offer in offers:
            # A price that was typed against an earlier offer gives way to the revised one.
            if typed.get(f"offered-{offer.id}", _offered(offer)) != _offered(offer):
                self.initial.pop(f"{offer.id}-price", None)

    def _add_contract(self, offer: RecordedOffer) -> None:
        if not (contract := self.contracts.get(offer.id)):
            return
        if contract.accepted_hours:
            hint = f"Including the {schedule.hours(contract.accepted_hours)} already accepted"
            self.fields[f"{offer.id}-usable_hours"].help_text = hint
        if contract.state == "ended":
            self.fields[f"restart-{offer.id}"] = forms.BooleanField(
                label="Restart the contract on these terms",
                help_text=f"It ended on {day(contract.ended_on)}, and otherwise stays ended.",
                required=False,
            )

    def restarts(self) -> dict[int, forms.BoundField]:
        names = {offer.id: f"restart-{offer.id}" for offer in self.offers}
        return {offer: self[name] for offer, name in names.items() if name in self.fields}

    def typed(self) -> dict[str, str | None]:
        """What was sent. A term left as proposed is None, so it follows later proposals."""
        sent = {
            name: self.data.get(name, "")
            for name in self.fields
            if name != "revision" and (name in self.data or not name.startswith("rates-"))
        }
        found = {
            name: text if self.fields[name].has_changed(self._proposed(name), text) else None
            for name, text in sent.items()
        }
        for offer in self.offers:
            is_typed = found[f"{offer.id}-price"] is not None
            found[f"offered-{offer.id}"] = _offered(offer) if is_typed else None
        return found

    def groups(self) -> Iterator[tuple[RecordedOffer, list[forms.BoundField]]]:
        for offer in self.offers:
            yield offer, [field for field in self if field.name.startswith(f"{offer.id}-")]

    def rate_cards(self) -> dict[int, list[forms.BoundField]]:
        return {
            offer.id: [self[f"rates-{offer.id}-{name}"] for name in RateCard.model_fields]
            for offer in self.offers
        }

    def rate_groups(self) -> dict[int, RateGroups]:
        return {offer: _grouped(fields) for offer, fields in self.rate_cards().items()}

    def _rate_card(self, offer: RecordedOffer) -> dict[str, Decimal]:
        """A blank is not charged. A field that was not sent at all stays as proposed."""
        rates = {}
        for name, field in zip(RateCard.model_fields, self.rate_cards()[offer.id], strict=True):
            value = self.cleaned_data[field.name] if field.name in self.data else field.initial
            if value is not None:
                rates[name] = Decimal(value)
        return rates

    def reasons(self) -> list[forms.BoundField]:
        return [self[name] for name in ("reason", *self.departures)]

    def proposal(self) -> Proposal:
        values = self.cleaned_data
        awards = []
        for offer, fields in self.groups():
            terms = {field.name.partition("-")[2]: values[field.name] for field in fields}
            terms |= {
                "currency": offer.answers.currency,
                "conditions": terms["conditions"].splitlines(),
                "rate_card": self._rate_card(offer),
            }
            restarts = values.get(f"restart-{offer.id}", False)
            awards.append({"offer": offer.id, "terms": terms, "restarts": restarts})
        texts = {name: values[name] for name in ("reason", *self.departures)}
        return Proposal.parse({"awards": awards, **texts})

    def add_refusal(self, error: DomainError) -> None:
        names = {
            f"awards.{index}.terms.{term}": f"{offer.id}-{term}"
            for index, offer in enumerate(self.offers)
            for term in Terms.model_fields
        }
        fields = {names.get(path, path): text for path, text in error.fields.items()}
        super().add_refusal(DomainError(error.message, fields=fields))

    def _proposed(self, name: str) -> object:
        field = self.fields[name]
        if isinstance(field, NumberField) and field.initial is not None:
            return Decimal(field.initial)
        return field.initial


def _grouped(fields: list[forms.BoundField]) -> RateGroups:
    """A label's share stays with its rate: their names differ only in the last word."""
    groups = RateGroups([], [])
    for _, charge in groupby(fields, key=lambda field: field.name.rpartition("_")[0]):
        rate, *share = charge
        is_zero = str(rate.value() or "0") == "0"
        is_folded = is_zero and not any(field.errors for field in (rate, *share))
        (groups.others if is_folded else groups.charged).extend([rate, *share])
    return groups


def _offered(offer: RecordedOffer) -> str:
    price = award.offered_price(offer)
    return "" if price is None else plain(price)


def _term_fields(basis: Basis, offer: RecordedOffer) -> dict[str, forms.Field]:
    def figure(label: str, unit: str, key: str, **options: Any) -> NumberField:
        grounds = proposed_terms.grounds(basis, offer, key, unit)
        return NumberField(label=label, unit=unit, help_text=grounds, min_value=0, **options)

    share: dict[str, Any] = {"required": False, "max_value": 100}
    offered = award.offered_price(offer)
    return {
        "usable_hours": figure("Usable hours", "hours", "usable_hours"),
        "weekly_hours": figure("Hours per week", "hours", "weekly_hours", required=False),
        "end_date": forms.DateField(label="End date", required=False, widget=DAY),
        "price": NumberField(
            label="Capture price",
            unit=offer.answers.currency,
            min_value=0,
            help_text="Not stated in the offer" if offered is None else f"Offered {plain(offered)}",
        ),
        "price_per": forms.ChoiceField(
            label="Charged",
            choices=[("raw_hour", "Per raw hour"), ("usable_hour", "Per usable hour")],
        ),
        "recollection_threshold": NumberField(
            label="Free recollection above",
            unit="% rejected",
            help_text="Leave blank if none. Applies only to a price per raw hour",
            min_value=0,
            **share,
        ),
        "committed_yield": figure("Committed yield", "%", "usable_yield", **share),
        "label_accuracy": figure("Label accuracy", "%", "label_accuracy", **share),
        "delivery_format": forms.CharField(label="Format", required=False, max_length=200),
        "conditions": TextField(
            label="Further conditions" if offer.conditions else "Conditions",
            required=False,
            rows=2,
            help_text="One per line. Each is checked on every lot.",
        ),
        "may_reaudit": forms.BooleanField(label="We may re-audit the data", required=False),
        "appeal_days": forms.IntegerField(
            label="Appeal period in days",
            help_text=f"For rejected episodes. 0 for none. If blank, {APPEAL_DAYS} days apply.",
            required=False,
            min_value=0,
            max_value=MOST_APPEAL_DAYS,
        ),
    }


def _rate_card_fields(currency: str) -> dict[str, forms.Field]:
    def rate(label: str, unit: str, hint: str, **options: Any) -> NumberField:
        return NumberField(
            label=label, unit=unit, help_text=hint, required=False, min_value=0, **options
        )

    fields: dict[str, forms.Field] = {"qa_rate": rate("QA", currency, "Per raw hour")}
    for key, name in LABELS.items():
        fields[f"{key}_rate"] = rate(name, currency, "Per usable hour")
        fields[f"{key}_share"] = rate(f"{name}: share", "%", "Of the usable hours", max_value=100)
    return fields | {
        "storage_share": rate(STORAGE, "%", "Of the capture charge", max_value=100),
        "egress_price": rate("Egress", currency, "Per TB downloaded"),
        "setup_fee": rate(SETUP_FEE, currency, "Once for the contract"),
    }


class SignatureForm(ProofForm):
    content_hash = forms.CharField(widget=forms.HiddenInput)
    comment = TextField(required=False, help_text="Required if you refuse. Printed on the record.")


class SignerForm(ReasonForm):
    def __init__(self, data: QueryDict | None, *, decision: Decision) -> None:
        super().__init__(data)
        signers = list(decision.signers.all())
        others = [p for p in decision.purchase.holders(Role.APPROVER) if p not in signers]
        self.fields["absent"] = _person(decision.awaited, label="Approver to replace")
        self.fields["deputy"] = _person(
            others, label="New approver", help_text="They need the approver role first."
        )
        self.order_fields(["absent", "deputy", "reason"])


def _person(people: Sequence[User], **options: Any) -> forms.TypedChoiceField:
    by_id = {str(person.pk): person for person in people}
    choices = [(pk, str(person)) for pk, person in by_id.items()]
    return forms.TypedChoiceField(choices=choices, coerce=by_id.get, **options)


class ErratumForm(Form):
    correction = TextField(
        rows=5, help_text="Say where the mistake is, what it says and what it should say."
    )


class TickedWords(forms.MultipleChoiceField):
    def valid_value(self, value: str) -> bool:
        """A word may have been ticked, and then taken out of the message."""
        return True


class DebriefForm(Form):
    revision = RevisionField()
    record = forms.IntegerField(widget=forms.HiddenInput, required=False)
    message = TextField(
        label="Your message", rows=5, required=False, help_text="Do not name other vendors."
    )
    ordinary_words = TickedWords(
        label="Words that may name another vendor",
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    with_marks = forms.BooleanField(label="Include their marks", required=False, initial=True)

    def ask_about(self, words: Mapping[str, str]) -> None:
        """`words` are those of the message, each with the rival that it may name."""
        if not words:
            del self.fields["ordinary_words"]
            return
        self.fields["ordinary_words"].widget.choices = [
            (word, f"“{word}” is an ordinary word here, and does not mean {rival}")
            for word, rival in words.items()
        ]


class VerifyForm(Form):
    file = forms.FileField(
        label="A sealed PDF",
        help_text="A decision record, an erratum or an audit trail. The file is not stored.",
        widget=forms.FileInput({"accept": "application/pdf"}),
    )


class TrailForm(Form):
    words = forms.CharField(label="Search", required=False, max_length=200)
    topic = forms.ChoiceField(
        required=False, choices=[("", "Everything"), *((name, name) for name in TOPICS)]
    )
    person = forms.TypedChoiceField(required=False, coerce=int, empty_value=None)
    since = forms.DateField(label="From", required=False, widget=DAY)
    until = forms.DateField(label="To", required=False, widget=DAY)

    def __init__(self, data: QueryDict, *, entries: QuerySet[Entry]) -> None:
        super().__init__(data)
        people = User.objects.filter(pk__in=entries.values("actor"))
        self.set_choices("person", [("", "Anybody"), *((each.pk, each.name) for each in people)])
