"""The base of every form: how it is drawn, its limits, and where a service's refusal goes."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, cast

from django import forms
from django.conf import settings
from django.core.validators import MaxLengthValidator
from django.forms.renderers import TemplatesSetting
from django.utils.html import format_html
from django.utils.safestring import SafeString

from core.errors import DomainError
from core.services.files import upload_too_large

#: Of the rows that only ever add up, a drop-down lists the newest. More are slow to draw and read.
MOST_CHOICES = 50


class BoundField(forms.BoundField):
    def __init__(self, form: forms.BaseForm, field: forms.Field, name: str) -> None:
        super().__init__(form, field, name)
        # The browser's own bubbles would pre-empt the error summary.
        form.use_required_attribute = False

    def build_widget_attrs(
        self, attrs: dict[str, Any], widget: forms.Widget | None = None
    ) -> dict[str, Any]:
        attrs = super().build_widget_attrs(attrs, widget)
        if isinstance(self.field, forms.FileField):
            attrs["data-max-bytes"] = settings.MAX_UPLOAD_BYTES
            attrs["data-too-large"] = upload_too_large()
        return attrs

    @property
    def unit(self) -> str:
        return getattr(self.field, "unit", "")

    @property
    def full_label(self) -> str:
        """For an error that is read away from its field, where several have the same label."""
        row = getattr(self.form, "row_names", {}).get(self.name)
        return f"{row}, {self.label}" if row else str(self.label)

    @property
    def is_checkbox(self) -> bool:
        return isinstance(self.field.widget, forms.CheckboxInput)


class Renderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"
    bound_field_class = BoundField


class Form(forms.Form):
    @cached_property
    def row_names(self) -> dict[str, str]:
        """What a field is about, by its name, where its label does not say. A form fills it in."""
        return {}

    def full_clean(self) -> None:
        # Here and not in `__init__`, to cover the fields that subclasses add.
        for field in self.fields.values():
            if field.error_messages["required"] == "This field is required.":
                chosen = isinstance(field, forms.ChoiceField | forms.FileField)
                field.error_messages["required"] = "Choose one." if chosen else "Fill this in."
            if isinstance(field, forms.CharField) and field.max_length is None:
                field.max_length = settings.MAX_TEXT_CHARACTERS
                field.validators.append(MaxLengthValidator(field.max_length))
        super().full_clean()

    def set_choices(self, name: str, choices: Iterable[Any]) -> None:
        cast(forms.ChoiceField, self.fields[name]).choices = list(choices)

    @contextmanager
    def catching_refusals(self) -> Iterator[None]:
        """Turn a service's refusal into this form's errors, keeping what was typed."""
        try:
            yield
        except DomainError as error:
            self.add_refusal(error)

    def add_refusal(self, error: DomainError) -> None:
        if not error.fields:
            self.add_error(None, forms.ValidationError(error.message, code=error.code))
        for name, message in error.fields.items():
            self.add_error(name if name in self.fields else None, message)


class TextField(forms.CharField):
    """Several lines of prose."""

    def __init__(self, *, rows: int = 3, **kwargs: Any) -> None:
        super().__init__(widget=forms.Textarea({"rows": rows, "class": "grows"}), **kwargs)

    def to_python(self, value: Any) -> str | None:
        # Browsers send CRLF and scripts LF; the same words must hash alike.
        text = super().to_python(value)
        return text.replace("\r\n", "\n") if text else text


class ReasonField(TextField):
    default_error_messages = {"required": "Give the reason."}

    def __init__(self, *, help_text: str = "Printed on the record.", **kwargs: Any) -> None:
        super().__init__(help_text=help_text, **kwargs)


class NumberField(forms.DecimalField):
    """An exact number, with its unit beside the box."""

    widget = forms.TextInput({"inputmode": "decimal", "autocomplete": "off"})
    # "1,250" means different things in different countries, so a comma is never guessed at.
    default_error_messages = {"invalid": "Use digits and a point, without commas: 1250.5."}

    def __init__(self, *, unit: str = "", **kwargs: Any) -> None:
        super().__init__(**{"max_digits": 18, "decimal_places": 6, **kwargs})
        self.unit = unit


class RevisionField(forms.IntegerField):
    """Carries the revision that the form was drawn from, for the service to compare."""

    def __init__(self) -> None:
        super().__init__(widget=forms.HiddenInput, required=False)


class PasswordField(forms.CharField):
    def __init__(self, *, autocomplete: str = "current-password", **kwargs: Any) -> None:
        widget = forms.PasswordInput({"autocomplete": autocomplete})
        super().__init__(widget=widget, strip=False, max_length=500, **kwargs)


class CodeField(forms.CharField):
    def __init__(self, **kwargs: Any) -> None:
        attributes = {"autocomplete": "one-time-code", "inputmode": "numeric", "class": "short"}
        kwargs.setdefault("label", "Code")
        kwargs.setdefault("help_text", "From your authenticator app, or a recovery code.")
        super().__init__(widget=forms.TextInput(attributes), max_length=20, **kwargs)


def explained(label: str, hint: str) -> SafeString:
    """The label of a radio button or tick box, with a line of explanation under it."""
    return format_html('<span>{}<span class="hint">{}</span></span>', label, hint)


class ReasonForm(Form):
    reason = ReasonField()
