"""The acceptance file: all that a vendor needs to judge recordings as the server will."""

import json
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal, Self

import inspection
from core.documents import MAX_DEPTH, MAX_TEXT, Document, check_tree
from core.errors import DomainError
from inspection.errors import cause
from inspection.files import decode
from inspection.files.yaml_text import parse_yaml
from pilots.rules import judgement
from pilots.rules.evidence import Share, Thresholds
from pilots.rules.plan import CHECKS, Plan, for_pilot
from procurement.rules.spec import Requirement, Spec
from sheets.words import some

FORMAT = "tengate-acceptance/1"
#: A URDF of 20 MB, and the fingerprints of a million episodes.
MAX_BYTES = 100_000_000


class Acceptance(Document):
    """It leaves out how the buyer samples and reviews, which the vendor must not foresee."""

    format: Literal["tengate-acceptance/1"] = "tengate-acceptance/1"
    title: str
    #: Of the Tengate that wrote it. Empty where it was made from an exported spec.
    tengate_version: str = ""
    kind: Literal["sample", "pilot", "lot"] = "pilot"
    #: None where the plan waives it.
    usable_yield: Share | None = None
    requirements: tuple[Requirement, ...]
    checks: tuple[str, ...]
    enforced: tuple[str, ...]
    must_run: tuple[str, ...]
    pipeline_gates: bool = False
    #: An `inspection.Profile`, with the plan's thresholds and the agreed baselines.
    profile: dict[str, Any] = {}
    urdf: str = ""
    #: The fingerprints of the vendor's earlier episodes, which do not count again.
    delivered: tuple[str, ...] = ()

    @classmethod
    def from_plan(cls, plan: Plan, profile: inspection.Profile, **fields: Any) -> Self:
        is_waived = "yield" in plan.thresholds.waived
        return cls(
            usable_yield=None if is_waived else plan.thresholds.usable_yield,
            requirements=plan.requirements,
            enforced=plan.enforced,
            must_run=plan.must_run,
            pipeline_gates=plan.pipeline_gates,
            profile=judgement.profile_under(plan, profile).to_json(),
            **fields,
        )

    @classmethod
    def from_spec(cls, spec: Spec) -> Self:
        """Under the plan that Tengate proposes for a pilot."""
        plan, profile = for_pilot(spec), inspection.Profile()
        return cls.from_plan(plan, profile, title=spec.title, checks=tuple(CHECKS))

    @property
    def plan(self) -> Plan:
        thresholds = Thresholds(waived=("yield",))
        if self.usable_yield is not None:
            thresholds = Thresholds(usable_yield=self.usable_yield)
        return Plan(
            thresholds=thresholds,
            enforced=self.enforced,
            must_run=self.must_run,
            pipeline_gates=self.pipeline_gates,
            requirements=self.requirements,
        )

    def to_file(self) -> bytes:
        return json.dumps(self.to_json(), indent=2, ensure_ascii=False).encode() + b"\n"


def load(path: Path) -> Acceptance:
    """Read an acceptance file, or a spec as YAML or JSON."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise DomainError(f"It is over the limit of {MAX_BYTES // 10**6} MB.")
        content = path.read_bytes()
    except OSError as error:
        raise DomainError(f"It cannot be read: {cause(error)}.") from error
    if content.startswith((b"%PDF", b"PK\x03\x04")):
        raise DomainError("Give the acceptance file, or the spec as YAML, in place of a document.")
    text = decode(content).removeprefix("\ufeff")
    is_json = text.lstrip().startswith("{")
    if not is_json and FORMAT not in text:
        return _of_spec(Spec.from_yaml(text))
    try:
        data = json.loads(text) if is_json else parse_yaml(text)
    except (ValueError, RecursionError, inspection.InspectionError) as error:
        raise DomainError(f"It is damaged or cut short: {cause(error)}.") from error
    if isinstance(data, dict) and "sections" in data:
        check_tree(data, max_depth=MAX_DEPTH, max_text=MAX_TEXT)
        return _of_spec(Spec.parse(json.loads(text, parse_float=Decimal) if is_json else data))
    if not isinstance(data, dict) or not str(data.get("format")).startswith("tengate-acceptance/"):
        raise DomainError("It is neither a spec nor an acceptance file.")
    return _usable(data)


def _of_spec(spec: Spec) -> Acceptance:
    """A draft can be exported before each requirement has its limit."""
    if unset := [item.label or item.key for item in spec.requirements if not item.has_limit]:
        raise DomainError(f"It sets no limit for {some(unset)}.")
    return Acceptance.from_spec(spec)


def _usable(data: dict[str, Any]) -> Acceptance:
    advice = "Install tengate again from your Deliveries page."
    if data["format"] != FORMAT:
        raise DomainError(f"It is from a later version of Tengate. {advice}")
    check_tree(data, max_depth=MAX_DEPTH, max_text=MAX_BYTES)
    found = Acceptance.parse(data)
    if unknown := [name for name in found.checks if name not in CHECKS]:
        raise DomainError(f"This version of Tengate has no check named {some(unknown)}. {advice}")
    if not_run := [name for name in found.must_run if name not in found.checks]:
        raise DomainError(f"`must_run` names {some(not_run)}, which `checks` does not.")
    if unknown := [name for name in found.enforced if name not in CHECKS]:
        raise DomainError(f"`enforced` names {some(unknown)}, which is no check.")
    if found.urdf:
        inspection.urdf_joints(found.urdf)
    return found
