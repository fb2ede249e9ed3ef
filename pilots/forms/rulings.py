from django import forms

from core.forms import Form, ReasonField


class BulkRulingForm(Form):
    reason = ReasonField(
        help_text="Printed on the record for each episode. The vendor sees the reason for a "
        "rejection."
    )
    #: Of the selection that the page showed.
    version = forms.CharField(widget=forms.HiddenInput, required=False)
