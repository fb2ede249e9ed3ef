from django import forms
from django.utils import timezone

from billing.forms.entry import DAY, MoneyField
from core.forms import Form, ReasonField, TextField


class ApprovalForm(Form):
    reason = TextField(
        label="What you checked", required=False, rows=2, help_text="The vendor does not see this."
    )


class QueryForm(Form):
    reason = ReasonField(
        label="What the vendor should answer or correct",
        rows=4,
        help_text="The vendor sees it.",
    )


class AnswerForm(Form):
    reason = TextField(label="Your answer")


class VoidForm(Form):
    reason = ReasonField(help_text="Buyer and vendor both see it.")


class PaymentForm(Form):
    paid_on = forms.DateField(widget=DAY, initial=timezone.localdate)
    reference = forms.CharField(
        label="Payment reference (optional)",
        required=False,
        max_length=200,
        help_text="The vendor sees it.",
    )
    amount = MoneyField(widget=forms.HiddenInput, max_digits=18)
