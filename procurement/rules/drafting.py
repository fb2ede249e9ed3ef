"""Changes to the outline of a draft spec."""

import secrets

from core.documents import Document
from procurement.rules.spec import QUESTION_PREFIX, Comparison, Requirement, Section, Spec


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
            return f"“{self.section.heading}”" if self.section.heading else "the section"
        label = self.section.requirements[0].label
        return f"“{label}”" if label else "the requirement"


def blank_requirement() -> Requirement:
    # Never reused, so that a new requirement cannot inherit a removed one's measurements.
    return Requirement(key=f"own_{secrets.token_hex(4)}", label="", comparison=Comparison.AT_LEAST)


def blank_question() -> Requirement:
    key = QUESTION_PREFIX + secrets.token_hex(4)
    return Requirement(key=key, label="", comparison=Comparison.AT_MOST, unit="%", question="")


def add_requirement(spec: Spec, section: int, requirement: Requirement) -> Spec:
    if spec.requirement(requirement.key):
        return spec
    sections = list(spec.sections)
    requirements = [*sections[section].requirements, requirement]
    sections[section] = sections[section].model_copy(update={"requirements": requirements})
    return _with(spec, sections)


def remove_requirement(spec: Spec, section: int, row: int) -> tuple[Spec, Removal]:
    sections = list(spec.sections)
    kept = list(sections[section].requirements)
    taken = Section(heading=sections[section].heading, requirements=[kept.pop(row)])
    sections[section] = sections[section].model_copy(update={"requirements": kept})
    return _with(spec, sections), Removal(place=section, section=taken, row=row)


def add_section(spec: Spec) -> Spec:
    return _with(spec, [*spec.sections, Section(heading="")])


def remove_section(spec: Spec, section: int) -> tuple[Spec, Removal]:
    sections = list(spec.sections)
    removal = Removal(place=section, section=sections.pop(section))
    return _with(spec, sections), removal


def put_back(spec: Spec, removal: Removal) -> tuple[Spec, int]:
    """Undo a removal, keeping all that was typed since. Also gives the section's place."""
    sections = list(spec.sections)
    missing = [item for item in removal.section.requirements if not spec.requirement(item.key)]
    if removal.row is None:
        at = min(removal.place, len(sections))
        sections.insert(at, removal.section.model_copy(update={"requirements": missing}))
    else:
        named = [at for at, item in enumerate(sections) if item.heading == removal.section.heading]
        at = named[0] if len(named) == 1 else min(removal.place, len(sections) - 1)
        rows = list(sections[at].requirements)
        rows[removal.row : removal.row] = missing
        sections[at] = sections[at].model_copy(update={"requirements": rows})
    return _with(spec, sections), at


def move_section_up(spec: Spec, section: int) -> Spec:
    sections = list(spec.sections)
    sections.insert(max(section - 1, 0), sections.pop(section))
    return _with(spec, sections)


def _with(spec: Spec, sections: list[Section]) -> Spec:
    return Spec.parse({**dict(spec), "sections": sections})
