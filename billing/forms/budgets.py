from django import forms
from django.http import QueryDict

from billing.forms.entry import MoneyField
from billing.models import Budget
from billing.rules.invoices import LONGEST_REFERENCE
from billing.selectors.accounts import Account
from core.forms import Form, RevisionField
from core.templatetags.display import money


class BudgetForm(Form):
    revision = RevisionField()

    def __init__(self, data: QueryDict | None, *, budget: Budget) -> None:
        super().__init__(data, initial={"amount": budget.amount, "revision": budget.revision})
        self.fields["amount"] = MoneyField(
            label="Budget",
            unit=budget.currency,
            min_value=0,
            help_text="For all vendor charges, before tax. Leave blank for no budget.",
        )


class PurchaseOrderForm(Form):
    revision = RevisionField()
    number = forms.CharField(
        label="Purchase order number",
        required=False,
        max_length=LONGEST_REFERENCE,
        help_text="The vendor sees it, and it is filled in on new invoices.",
    )

    def __init__(self, data: QueryDict | None, *, account: Account) -> None:
        order, currency = account.purchase_order, account.agreed.currency
        names = ("revision", "number", "deposit", "pilot_fee")
        super().__init__(data, initial={name: getattr(order, name) for name in names})
        offered = account.offered_pilot_fee
        blank = (
            ""
            if offered is None
            else f"Leave blank to use the offer’s {money(offered, currency)}. "
        )
        self.fields["deposit"] = MoneyField(
            label="Agreed deposit",
            unit=currency,
            min_value=0,
            help_text="It is billed in advance, and deducted from later invoices.",
        )
        self.fields["pilot_fee"] = MoneyField(
            label="Agreed pilot fee",
            unit=currency,
            min_value=0,
            help_text=f"{blank}Enter 0 if it is free or was paid elsewhere.",
        )
