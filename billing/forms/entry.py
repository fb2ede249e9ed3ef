"""Entering an invoice from the unbilled lines, and a credit note from its invoice."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils import timezone

from billing.rules.invoices import KINDS, LONGEST_REFERENCE, LOT_KINDS, NewInvoice
from billing.rules.matching import Key, with_rounded_hours
from billing.selectors.accounts import Account, MatchedInvoice
from core.errors import DomainError
from core.forms import Form, NumberField, TextField
from core.templatetags.display import money

DAY = forms.DateInput({"type": "date"}, "%Y-%m-%d")
BLANK_LINES = 4
OFFERED = re.compile(r"line-(\d{1,18})-(\w+)")


class MoneyField(NumberField):
    default_error_messages = {"max_decimal_places": "Round it to two decimal places."}

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**{"max_digits": 14, "decimal_places": 2, "required": False, **kwargs})


@dataclass
class Row:
    kind: str
    hint: str
    amount: forms.BoundField

    @property
    def name(self) -> str:
        return KINDS[self.kind]


@dataclass
class Group:
    """A lot or a fee, which one tick puts on the invoice."""

    lot: int | None
    tick: forms.BoundField
    rows: list[Row] = field(default_factory=list)


class EntryForm(Form):
    number = forms.CharField(max_length=LONGEST_REFERENCE)
    date = forms.DateField(widget=DAY, initial=timezone.localdate)
    file = forms.FileField(label="File (optional)", required=False, help_text="Such as the PDF.")
    note = TextField(
        label="Note (optional)", required=False, rows=2, help_text="Buyer and vendor both see it."
    )

    def __init__(self, data: QueryDict | None, files: Mapping[str, Any] | None) -> None:
        super().__init__(data, files or None)  # type: ignore[arg-type]
        #: For each line of the entry, the names of this form's fields by those of the line's.
        self._sources: list[dict[str, str]] = []

    def lines(self) -> Iterator[tuple[dict[str, Any], dict[str, str]]]:
        raise NotImplementedError

    def entry(self, **more: object) -> NewInvoice:
        lines = list(self.lines())
        self._sources = [source for _, source in lines]
        names = NewInvoice.model_fields.keys() & self.cleaned_data.keys()
        typed = {name: self.cleaned_data[name] for name in names}
        return NewInvoice.parse(typed | {"lines": [line for line, _ in lines]} | more)

    def add_refusal(self, error: DomainError) -> None:
        names = {
            f"lines.{index}.{part}": source.get(part, source["amount"])
            for index, source in enumerate(self._sources)
            for part in ("kind", "lot", "amount", "quantity", "description")
        }
        fields = {names.get(path, path): text for path, text in error.fields.items()}
        super().add_refusal(DomainError(error.message, fields=fields))


class InvoiceForm(EntryForm):
    due_date = forms.DateField(label="Due date (optional)", widget=DAY, required=False)
    po_number = forms.CharField(
        label="Purchase order number (optional)", required=False, max_length=LONGEST_REFERENCE
    )

    def __init__(
        self, data: QueryDict | None, files: Mapping[str, Any] | None, *, account: Account
    ) -> None:
        super().__init__(data, files)
        self.account = account
        self.fields["number"].label = "Invoice number"
        self.fields["po_number"].initial = account.purchase_order.number
        self._groups: dict[str, Group] = {}
        self.has_rounded_hours = False
        has_lots = any(line.lot for line in account.unbilled)
        for line in account.unbilled:
            # A pilot is often paid before its vendor ever enters an invoice here.
            is_ticked = line.kind != "pilot_fee" or not (has_lots or account.contracts)
            hint = with_rounded_hours(line.description, account.charge(line.kind, line.lot))
            self.has_rounded_hours |= hint != line.description
            self._offer((line.lot, line.kind), abs(line.amount), hint, is_ticked)
        for pk, lot in account.lots.items():
            if lot.state == "open":
                self._offer((pk, "lot"), None, "Matched once the lot is accepted", False)
        self._keep_what_was_offered()
        for index in range(BLANK_LINES):
            self._add_blank_line(index)

    @property
    def groups(self) -> list[Group]:
        return list(self._groups.values())

    @property
    def details(self) -> list[forms.BoundField]:
        return [self[name] for name in ("number", "date", "due_date", "po_number")]

    @property
    def blank_lines(self) -> list[list[forms.BoundField]]:
        return [[self[name] for name in _blank_names(at).values()] for at in range(BLANK_LINES)]

    @property
    def shows_blank_lines(self) -> bool:
        return not self._groups or any(each.data for row in self.blank_lines for each in row)

    def clean(self) -> None:
        values = self.cleaned_data
        for group in self.groups:
            rows = [row.amount.name for row in group.rows]
            is_empty = all(name in values and not values[name] for name in rows)
            if values.get(group.tick.name) and is_empty:
                self.add_error(rows[0], "Enter the amount, or untick the line.")
        for names in map(_blank_names, range(BLANK_LINES)):
            if any(values.get(name) for name in names.values()):
                for part in ("kind", "amount"):
                    if values.get(names[part], True) in (None, ""):
                        self.add_error(names[part], "Fill this in, or clear the line.")

    def lines(self) -> Iterator[tuple[dict[str, Any], dict[str, str]]]:
        values = self.cleaned_data
        for group in self.groups:
            for row in group.rows if values[group.tick.name] else ():
                if amount := values[row.amount.name]:
                    line = {"lot": group.lot, "kind": row.kind, "amount": amount}
                    yield line, {"amount": row.amount.name}
        for names in map(_blank_names, range(BLANK_LINES)):
            if values[names["kind"]]:
                yield {part: values[name] for part, name in names.items()}, names

    def _offer(self, key: Key, amount: Decimal | None, hint: str, is_ticked: bool) -> None:
        lot, kind = key
        tick, name = f"bill-{lot or kind}", f"line-{lot or 0}-{kind}"
        if tick not in self._groups:
            label = self.account.lots[lot].title if lot else KINDS[kind]
            self.fields[tick] = forms.BooleanField(label=label, required=False, initial=is_ticked)
            self._groups[tick] = Group(lot, self[tick])
        self.fields[name] = MoneyField(
            label=self.account.title(kind, lot), unit=self.account.currency_of(lot), initial=amount
        )
        self._groups[tick].rows.append(Row(kind, hint, self[name]))

    def _keep_what_was_offered(self) -> None:
        """A line that somebody billed after this page was drawn is then flagged, not dropped."""
        for name in self.data:
            if name not in self.fields and (found := OFFERED.fullmatch(name)):
                lot, kind = int(found[1]) or None, found[2]
                if kind in KINDS and (lot in self.account.lots if kind in LOT_KINDS else not lot):
                    self._offer((lot, kind), None, "", False)

    def _add_blank_line(self, index: int) -> None:
        lots = [(pk, lot.title) for pk, lot in self.account.lots.items()]
        fields = {
            "kind": forms.ChoiceField(
                label="Charge", required=False, choices=[("", "Choose"), *KINDS.items()]
            ),
            "lot": forms.TypedChoiceField(
                label="Lot",
                required=False,
                choices=[("", "None"), *lots],
                coerce=int,
                empty_value=None,
            ),
            "description": forms.CharField(label="Description", required=False, max_length=200),
            "quantity": NumberField(label="Hours or TB", required=False, min_value=0),
            "amount": MoneyField(label="Amount", unit=self.account.agreed.currency),
        }
        for part, name in _blank_names(index).items():
            self.fields[name] = fields[part]
            self.row_names[name] = f"Other line {index + 1}"


def _blank_names(index: int) -> dict[str, str]:
    parts = ("kind", "lot", "description", "quantity", "amount")
    return {part: f"further-{index}-{part}" for part in parts}


class CreditNoteForm(EntryForm):
    """It starts with what would make the invoice match."""

    def __init__(
        self, data: QueryDict | None, files: Mapping[str, Any] | None, *, credited: MatchedInvoice
    ) -> None:
        super().__init__(data, files)
        self.credited, currency = credited, credited.invoice.currency
        self.fields["number"].label = "Credit note number"
        for each in credited.lines:
            self.fields[f"credit-{each.line.pk}"] = MoneyField(
                label=each.title,
                unit=currency,
                help_text=f"Up to {money(each.left, currency)}",
                initial=each.excess or None,
            )
        credits = [f"credit-{each.line.pk}" for each in credited.lines]
        self.order_fields(["number", "date", *credits])

    def clean(self) -> None:
        names = [name for name in self.fields if name.startswith("credit-")]
        if all(name in self.cleaned_data and not self.cleaned_data[name] for name in names):
            self.add_error(names[0], "Enter the amount to credit on at least one line.")

    def lines(self) -> Iterator[tuple[dict[str, Any], dict[str, str]]]:
        for line in (each.line for each in self.credited.lines):
            if amount := self.cleaned_data[name := f"credit-{line.pk}"]:
                yield {"lot": line.lot_id, "kind": line.kind, "amount": amount}, {"amount": name}

    def entry(self, **more: object) -> NewInvoice:
        return super().entry(credits=self.credited.invoice.pk, **more)


class FileForm(Form):
    file = forms.FileField(help_text="Such as the PDF. You can’t replace it later.")
