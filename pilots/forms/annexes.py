from django import forms

from core.forms import Form


class AcknowledgementForm(Form):
    terms_hash = forms.CharField(widget=forms.HiddenInput)
    name = forms.CharField(label="Your name", max_length=200)
    position = forms.CharField(label="Your position", max_length=200, required=False)
