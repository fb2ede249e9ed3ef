from django import forms

from core.forms import Form, NumberField, TextField


class LocationForm(Form):
    location = forms.CharField(label="Folder or S3 prefix", max_length=1000)


class LoaderTimeForm(Form):
    hours = NumberField(label="Time spent", unit="hours", help_text="Eight hours make a day.")
    note = TextField(label="What took the time", required=False, rows=2)


class EvaluationsForm(Form):
    candidate = forms.FileField(label="Candidate's eval_info.json")
    baseline = forms.FileField(label="Baseline's eval_info.json")
