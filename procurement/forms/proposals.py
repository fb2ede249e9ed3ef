from typing import Any

from django import forms
from django.http import QueryDict

from core.forms import Form
from procurement.forms.offers import AnswersForm
from procurement.models import Offer
from procurement.models.proposals import ProposalFile
from procurement.rules import unanswered
from procurement.rules.proposals import price_sheet
from procurement.rules.proposals.price_sheet import PriceMapping


class ProposalForm(Form):
    file = forms.FileField(
        label="The vendor's proposal",
        help_text="A PDF, Word file, price sheet, text or saved mail. It is read on this server.",
    )


class PriceMappingForm(Form):
    """A choice above each column of one table, and one beside each row."""

    def __init__(self, data: QueryDict | None, *, proposal: ProposalFile, start: PriceMapping):
        super().__init__(data)
        self.table = start.table
        self.blocks = [b for _, b in price_sheet.tables(proposal.contents.blocks)[start.table]]
        self.width = max(len(block.cells) for block in self.blocks)
        for index in range(self.width):
            self.fields[f"column-{index}"] = forms.ChoiceField(
                label=f"Column {index + 1}",
                choices=list(price_sheet.MEANINGS.items()),
                required=False,
                initial=start.columns[index] if index < len(start.columns) else "",
            )
        parts = price_sheet.price_parts(proposal.offer.purchase.bank)
        choices = [("", "Go by its name"), ("-", "Leave out"), *((p.key, p.label) for p in parts)]
        for number in map(str, range(1, len(self.blocks) + 1)):
            self.fields[f"row-{number}"] = forms.ChoiceField(
                label=f"Row {number}",
                choices=choices,
                required=False,
                initial=(start.rows[number] or "-") if number in start.rows else "",
            )

    def columns(self) -> list[forms.BoundField]:
        return [self[f"column-{index}"] for index in range(self.width)]

    def rows(self) -> list[tuple[str, list[str], forms.BoundField]]:
        return [
            (str(n), [*block.cells, *[""] * (self.width - len(block.cells))], self[f"row-{n}"])
            for n, block in enumerate(self.blocks, 1)
        ]

    def mapping(self) -> PriceMapping:
        chosen = {number: self.cleaned_data[field.name] for number, _, field in self.rows()}
        return PriceMapping(
            table=self.table,
            columns=[self.cleaned_data[field.name] for field in self.columns()],
            rows={number: "" if key == "-" else key for number, key in chosen.items() if key},
        )


class MissingAnswersForm(AnswersForm):
    """Only the blanks that the buyer asked for."""

    def __init__(self, data: Any, *, offer: Offer, gaps: unanswered.Gaps) -> None:
        super().__init__(data, offer=offer, only=[question.key for question, _ in gaps])
        wanted = unanswered.keys(gaps)
        for part in self.parts:
            if part.key not in wanted:
                del self.fields[f"answer-{part.key}"]
        self.parts = [part for part in self.parts if part.key in wanted]
        self.fields["currency"].disabled = True
