"""The level that a vendor's figures earn under the standard wording of a criterion.

Levels above those given here rest on documents, which only a scorer can judge.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from procurement.rules.questions import Answers

EXPERIENCED_HOURS = 200
#: A rig that records for less of its shift than this, in percent, stands mostly idle.
IDLE_UNDER = 50


@dataclass(frozen=True)
class SuggestedLevel:
    level: int
    reason: str


@dataclass(frozen=True)
class Claims:
    answers: Answers
    #: Each answer in words, by the key of its field.
    shown: Mapping[str, str]
    #: For each field that the spec limits: that limit in words, and whether the answer meets it.
    limits: Mapping[str, tuple[str, bool | None]]

    def has(self, *keys: str) -> bool:
        return all(key in self.answers.values for key in keys)

    def meets(self, key: str) -> bool | None:
        return self.limits[key][1] if key in self.limits else None

    def against_spec(self, name: str, key: str) -> str:
        verb = "meets" if self.meets(key) else "misses"
        return f"{name} of {self.shown[key]} {verb} the spec ({self.limits[key][0]})"


def _data_quality(claims: Claims) -> SuggestedLevel | None:
    if (meets := claims.meets("committed_yield")) is None:
        return None
    said = claims.against_spec("The committed yield", "committed_yield")
    payer = claims.answers.values.get("recollection_payer")
    if not meets:
        return SuggestedLevel(2, f"{said}.")
    if payer == "The buyer":
        return SuggestedLevel(2, f"{said}, but the buyer pays for all recollection.")
    if payer == "The vendor for all":
        return SuggestedLevel(3, f"{said}, and the vendor pays for all recollection.")
    if payer and claims.has("recollection_threshold"):
        threshold = claims.shown["recollection_threshold"]
        return SuggestedLevel(3, f"{said}, and the vendor recollects above {threshold}.")
    return None


def _modality(claims: Claims) -> SuggestedLevel | None:
    keys = ("control_rate", "camera_count", "camera_rate", "camera_height")
    names = ("A control rate", "A camera count", "A frame rate", "A resolution")
    limited = {key: name for key, name in zip(keys, names, strict=True) if key in claims.limits}
    if not claims.meets("streams") or any(claims.meets(key) is None for key in limited):
        return None
    short = [claims.against_spec(n, key) for key, n in limited.items() if not claims.meets(key)]
    if short:
        return SuggestedLevel(2, f"{'. '.join(short)}.")
    return SuggestedLevel(3, "The required streams, rates and resolution all meet the spec.")


def _calibration(claims: Claims) -> SuggestedLevel | None:
    if (meets := claims.meets("sync_error")) is None:
        return None
    said = claims.against_spec("The sync error", "sync_error")
    if not meets:
        return SuggestedLevel(2, f"{said}.")
    if not claims.has("sync_method"):
        return SuggestedLevel(2, f"{said}, but the answers give no method.")
    if claims.has("calibration_interval"):
        return SuggestedLevel(3, f"{said}, with a method and a calibration interval.")
    return None


def _annotation(claims: Claims) -> SuggestedLevel | None:
    if (meets := claims.meets("label_accuracy")) is None:
        return None
    said = claims.against_spec("The accuracy", "label_accuracy")
    if not meets:
        return SuggestedLevel(2, f"{said}.")
    if not claims.answers.number("label_sample"):
        return SuggestedLevel(2, f"{said}, but the answers give no sample.")
    return SuggestedLevel(3, f"{said}, on {claims.shown['label_sample']}.")


def _throughput(claims: Claims) -> SuggestedLevel | None:
    keys = ("weekly_hours", "rig_count", "shifts", "rig_utilisation")
    weekly, rigs, shifts, share = map(claims.answers.number, keys)
    if weekly is None or rigs is None or shifts is None or share is None:
        return None
    most = rigs * shifts * 8 * 7 * share / 100
    capacity = f"the rigs can record {most:,.0f} hours in seven days of eight-hour shifts"
    if weekly > most:
        return SuggestedLevel(
            1, f"{claims.shown['weekly_hours']} per week are promised, but {capacity}."
        )
    if (meets := claims.meets("weekly_hours")) is None:
        return None
    said = claims.against_spec("The weekly volume", "weekly_hours")
    return SuggestedLevel(3 if meets else 2, f"{said}, and {capacity}.")


def _operators(claims: Claims) -> SuggestedLevel | None:
    hours, share = map(claims.answers.number, ("operator_hours", "rig_utilisation"))
    if share is not None and share < IDLE_UNDER:
        return SuggestedLevel(
            2, f"The rigs record for {claims.shown['rig_utilisation']} of a shift."
        )
    if hours is None:
        return None
    said = f"The median operator has logged {claims.shown['operator_hours']}"
    if hours < EXPERIENCED_HOURS:
        return SuggestedLevel(2, f"{said}.")
    if claims.has("rig_count", "rig_utilisation"):
        return SuggestedLevel(3, f"{said}, and rigs and utilisation are stated.")
    return None


def _pilot_terms(claims: Claims) -> SuggestedLevel | None:
    offered = claims.answers.values.get("pilot_offered")
    return SuggestedLevel(0, "The vendor offers no pilot.") if offered == "No" else None


#: By the key of the criterion.
RULES: dict[str, Callable[[Claims], SuggestedLevel | None]] = {
    "data_quality": _data_quality,
    "modality": _modality,
    "calibration": _calibration,
    "annotation": _annotation,
    "throughput": _throughput,
    "operators": _operators,
    "pilot_terms": _pilot_terms,
}
