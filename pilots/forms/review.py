from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

from django import forms
from django.http import QueryDict

from core.documents import plain
from core.forms import Form, NumberField, ReasonField, TextField
from pilots.rules.review_plan import MOST_CLASSES, REASONS, REPLIES, ReviewAnswer, ReviewPlan
from pilots.services.review_calibration import MOST_EPISODES
from procurement.rules.spec import MAX_QUESTIONS

#: Each verdict with the key that chooses it.
VERDICTS = [("usable", "Usable", "u"), *zip(REASONS, REASONS.values(), "tpdwfo", strict=True)]
#: For each of the spec's questions, the key that answers yes. With Shift it answers no.
QUESTION_KEYS = "abceghimqr"
PASSES = [(1, "One"), (2, "Two"), (3, "Three")]
SHARES = (
    "confidence",
    "rare_below",
    "static_share",
    "gold_share",
    "agreement_target",
    "gold_target",
    "class_tolerance",
)
SPARE_CLASS_ROWS = 6


class ReviewVerdictForm(Form):
    item = forms.CharField(widget=forms.HiddenInput, max_length=32)
    usable = forms.ChoiceField(
        label="Verdict", required=False, choices=[(value, text) for value, text, _ in VERDICTS]
    )
    label = forms.CharField(required=False, max_length=200)
    note = TextField(required=False, rows=1, max_length=2000)

    def __init__(self, data: QueryDict | None = None, *args: Any, **options: Any) -> None:
        super().__init__(data, *args, **options)
        # The page carries its questions, so that an amendment meanwhile cannot swap the answers.
        self.asked = data.getlist("asked")[:MAX_QUESTIONS] if data else []
        for at, question in enumerate(self.asked):
            self.fields[f"question_{at}"] = forms.ChoiceField(
                label=question.removesuffix("?"),
                choices=list(REPLIES.items()),
                error_messages={"required": "Choose yes, no or cannot tell."},
            )

    def clean_usable(self) -> str:
        # The service says so too, but is not reached while a question lacks its answer.
        if self.asked and not self.cleaned_data["usable"]:
            raise forms.ValidationError("Say whether this episode is usable.")
        return self.cleaned_data["usable"]

    def question_rows(self, questions: Sequence[str]) -> Iterator[dict[str, Any]]:
        """For the page: each question with its keys, and whatever was sent for it."""
        sent = {text: self[f"question_{at}"] for at, text in enumerate(self.asked)}
        for at, (text, key) in enumerate(zip(questions, QUESTION_KEYS, strict=False)):
            choices = zip(REPLIES, REPLIES.values(), (key, key.upper(), ""), strict=True)
            yield {
                "name": f"question_{at}",
                "text": text,
                "field": sent.get(text),
                "choices": list(choices),
            }

    @property
    def answer(self) -> ReviewAnswer:
        values = self.cleaned_data
        return ReviewAnswer(
            usable=values["usable"] == "usable" if values["usable"] else None,
            reason=values["usable"] if values["usable"] in REASONS else None,
            label=values["label"],
            note=values["note"],
            questions={text: values[f"question_{at}"] for at, text in enumerate(self.asked)},
        )


class AdjudicationForm(ReviewVerdictForm):
    correcting = forms.BooleanField(widget=forms.HiddenInput, required=False)
    reason = ReasonField(rows=2, help_text="")
    rule = TextField(
        label="Add to the rubric",
        rows=2,
        required=False,
        help_text="Optional. Add a rule for similar cases. This creates a new version.",
    )


class ReviewRubricForm(Form):
    version = forms.IntegerField(widget=forms.HiddenInput)
    guidance = TextField(rows=6, help_text="Shown beside every episode. Markdown works.")
    classes = TextField(
        required=False,
        help_text="One on each line. Leave it empty to offer the labels that the vendor used.",
    )
    reason = ReasonField(rows=2, help_text="")

    def clean_classes(self) -> list[str]:
        return self.cleaned_data["classes"].splitlines()


class CalibrationForm(Form):
    episodes = forms.IntegerField(initial=10, min_value=1, max_value=MOST_EPISODES)


def _share(label: str, help_text: str = "", **options: Any) -> NumberField:
    limits: dict[str, Any] = {"unit": "%", "min_value": 0, "max_value": 100} | options
    return NumberField(label=label, help_text=help_text, **limits)


class ReviewPlanForm(Form):
    passes = forms.TypedChoiceField(label="Reviewers per episode", choices=PASSES, coerce=int)
    agreement_target = _share("Agreement, at least")
    route_warnings = forms.BooleanField(label="Review every episode with a warning", required=False)
    routing = forms.BooleanField(
        label="Route by a pre-label sheet",
        required=False,
        help_text="Two people review every dangerous or failed episode. One person reviews "
        "contact work, rare classes and pre-labels with low confidence.",
    )
    confidence = _share("Low confidence is below")
    rare_below = _share("A class is rare below")
    static_share = _share("Static scenes to review", min_value=Decimal("0.01"))
    gold_share = _share("Share of the queue", "Enter 0 for none.", max_value=50)
    gold_target = _share("Accuracy on gold items, at least")
    class_tolerance = _share("Tolerance on the expected share", unit="points")

    def __init__(self, data: QueryDict | None, *, plan: ReviewPlan) -> None:
        initial = plan.to_json() | {name: _percent(getattr(plan, name)) for name in SHARES}
        for at, rule in enumerate(plan.classes):
            shares = {name: _percent(getattr(rule, name)) for name in ("confidence", "expected")}
            initial |= {f"{name}_{at}": value for name, value in (rule.to_json() | shares).items()}
        super().__init__(data, initial=initial)
        self.places = range(min(len(plan.classes) + SPARE_CLASS_ROWS, MOST_CLASSES))
        for at in self.places:
            of = f"class {at + 1}"
            self.fields |= {
                f"name_{at}": forms.CharField(
                    label=f"Name of {of}", required=False, max_length=200
                ),
                f"passes_{at}": forms.TypedChoiceField(
                    label=f"Reviewers for {of}",
                    choices=[("", "As above"), *PASSES],
                    coerce=int,
                    empty_value=None,
                    required=False,
                ),
                f"confidence_{at}": _share(f"Confidence for {of}", required=False),
                f"expected_{at}": _share(f"Expected share of {of}", required=False),
            }

    def class_rows(self) -> list[list[forms.BoundField]]:
        names = ("name", "passes", "confidence", "expected")
        return [[self[f"{name}_{at}"] for name in names] for at in self.places]

    def clean(self) -> None:
        for name, *others in self.class_rows():
            if not name.data and any(field.data for field in others):
                self.add_error(name.name, "Name the class, or empty its row.")

    @property
    def plan(self) -> ReviewPlan:
        values = self.cleaned_data
        classes = [
            {
                "name": values[f"name_{at}"],
                "passes": values[f"passes_{at}"],
                "confidence": _fraction(values[f"confidence_{at}"]),
                "expected": _fraction(values[f"expected_{at}"]),
            }
            for at in self.places
            if values[f"name_{at}"]
        ]
        own = {name: values[name] for name in ("passes", "routing", "route_warnings")}
        shares = {name: _fraction(values[name]) for name in SHARES}
        return ReviewPlan.parse(own | shares | {"classes": classes})


class AmendReviewPlanForm(ReviewPlanForm):
    revision = forms.IntegerField(widget=forms.HiddenInput)
    reason = ReasonField(rows=2)

    def __init__(self, data: QueryDict | None, *, plan: ReviewPlan, revision: int) -> None:
        super().__init__(data, plan=plan)
        self.initial = {**self.initial, "revision": revision}


def _percent(share: Decimal | None) -> str:
    return "" if share is None else plain(share * 100)


def _fraction(percent: Decimal | None) -> Decimal | None:
    return None if percent is None else percent / 100
