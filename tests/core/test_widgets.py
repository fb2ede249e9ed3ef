import pytest
from django import forms
from django.forms.renderers import DjangoTemplates
from django.test.html import parse_html

CHOICES = [(0, "<None>"), ("A group", [('"a"', "A & B"), (1200, "More")])]
ATTRIBUTES = {"id": "odd", "class": 'a"b', "required": True, "disabled": False, "max": 1200}


@pytest.mark.parametrize(
    "widget",
    [
        forms.TextInput(),
        forms.HiddenInput(),
        forms.CheckboxInput(),
        forms.Textarea(),
        forms.Select(choices=CHOICES),
        forms.RadioSelect(choices=CHOICES),
        forms.CheckboxSelectMultiple(choices=CHOICES),
    ],
    ids=lambda widget: type(widget).__name__,
)
@pytest.mark.parametrize("value", [None, 0, '"a"', "</textarea><b>"])
def test_the_flat_templates_draw_what_djangos_own_do(widget, value):
    ours = widget.render("name", value, ATTRIBUTES)
    theirs = widget.render("name", value, ATTRIBUTES, renderer=DjangoTemplates())

    assert parse_html(ours) == parse_html(theirs)
