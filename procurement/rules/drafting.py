"""Changes to the outline of a draft spec."""

import secrets

from core.documents import Document
from procurement.rules.spec import Comparison, Requirement, Section, Spec


class Removal(Document):
    """A section or a requirement that was taken out, with where it stood."""

    place: int
    #: For a requirement, its section's heading and that requirement alone.
    section: Section
    #: The requirement's row in its section; None for a whole section.
    row: int | None = None

    @property
    def name(self) -> str:
        if self.row is None:
            return self.section.heading or "the untitled section"
        return self.section.requirements[0].label or "the unnamed requirement"


def blank_requirement() -> Requirement:
    # Never reused, so that a new requirement cannot inherit a removed one's measurements.
    return Requirement(key=f"own_{secrets.token_hex(4)}", label="", comparison=Comparison.AT_LEAST)


def add_requirement(spec: Spec, section: int, requirement: Requirement) -> Spec:
    if spec.requirement(requirement.key):
        return spec
    sections = list(spec.sections)
    requirements = [*sections[section].requirements, requirement]
    sections[section] = sections[section].model_copy(update={"requirements": requirements})
    return _with(spec, sections)


def remove_requirement(spec: Spec, key: str) -> Spec:
    return _with(
        spec,
        [
            item.model_copy(update={"requirements": [r for r in item.requirements if r.key != key]})
            for item in spec.sections
        ],
    )


def add_section(spec: Spec) -> Spec:
    return _with(spec, [*spec.sections, Section(heading="")])


def remove_section(spec: Spec, section: int) -> Spec:
    return _with(spec, [item for at, item in enumerate(spec.sections) if at != section])


def move_section_up(spec: Spec, section: int) -> Spec:
    sections = list(spec.sections)
    sections.insert(max(section - 1, 0), sections.pop(section))
    return _with(spec, sections)


def _with(spec: Spec, sections: list[Section]) -> Spec:
    return Spec.parse({**dict(spec), "sections": sections})
