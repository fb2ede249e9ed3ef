"""Words a vendor's annex. It reads their own contract, plan and spec, and no other offer's."""

from collections.abc import Iterable, Iterator
from decimal import Decimal

from django.conf import settings

from core.templatetags.display import day, number, when
from pilots.exports import annex_checks
from pilots.models import AnnexAcknowledgement
from pilots.rules import lots
from pilots.rules.annex import Annex, AnnexBlock, AnnexSection, Row
from pilots.selectors.annexes import AnnexStatus
from procurement.rules.contract_rates import price_in_words
from procurement.rules.spec import Requirement
from procurement.rules.terms import Terms
from procurement.selectors import contracts

NOTICE = (
    "This annex sets out how deliveries are measured and paid for. It is not legal advice, and is "
    "not a whole contract. Each party should have its own lawyer read it."
)
WITHHELD = "Not shown, because it names another company. Ask the buyer."
EXAMPLE_HOURS = Decimal(100)


def current(status: AnnexStatus) -> Annex:
    """Once it is acknowledged, in the words that were read then."""
    return acknowledged(status.acknowledgement) if status.acknowledgement else compose(status)


def acknowledged(row: AnnexAcknowledgement) -> Annex:
    sentence = f"Acknowledged for the vendor by {row} on {when(row.made_at)}."
    return row.annex.model_copy(update={"acknowledgement": sentence})


def compose(status: AnnexStatus) -> Annex:
    offer, contract, terms = status.offer, status.contract, status.contract.terms
    version = sum(each.pk <= contract.pk for each in offer.contracts.all())
    parties = [("Buyer", settings.ORGANISATION)] if settings.ORGANISATION else []
    parties += [("Vendor", str(offer)), ("Terms in force from", day(contract.starts_at))]
    sections = {
        "Order and schedule": _schedule(status),
        "Rate card": _rate_card(terms),
        "Accepting a lot": _acceptance(status),
        "Payable hours": _payable(terms, status.plan.thresholds.usable_yield * 100),
        "Appeals": _appeals(terms),
        "Conditions": _conditions(status),
        "Audit rights": _audit(status),
        "Checks and thresholds": annex_checks.blocks(status),
        "Spec": _spec(status),
    }
    return Annex(
        title=str(offer.purchase),
        version=f"Version {version} of the terms",
        parties=tuple(parties),
        notice=NOTICE,
        sections=tuple(
            AnnexSection(heading=f"{at}. {heading}", blocks=tuple(blocks))
            for at, (heading, blocks) in enumerate(sections.items(), start=1)
        ),
        terms_hash=status.terms_hash,
    )


def _paragraph(text: str) -> AnnexBlock:
    return AnnexBlock(kind="paragraph", text=text)


def _facts(rows: Iterable[Row]) -> AnnexBlock:
    return AnnexBlock(kind="facts", rows=tuple(rows))


def _schedule(status: AnnexStatus) -> Iterator[AnnexBlock]:
    terms, start = status.contract.terms, contracts.on_same_schedule(status.contract)[0].starts_at
    weekly = terms.weekly_hours and f"{number(terms.weekly_hours)} usable hours per week"
    yield _facts(
        [
            ("Order", f"{number(terms.usable_hours)} usable hours"),
            ("Weekly rate", weekly or "Not fixed"),
            ("Start", day(start)),
            ("End date", day(terms.end_date) if terms.end_date else "Not fixed"),
        ]
    )
    text = "Data is delivered in lots. Each lot keeps the terms with which it was opened."
    if weekly:
        text += " Hours fall due at the end of each whole week, counted from the start."
    yield _paragraph(text)


def _rate_card(terms: Terms) -> Iterator[AnnexBlock]:
    per = "raw" if terms.price_per == "raw_hour" else "usable"
    capture = ("Capture", f"{price_in_words(terms.price, terms.currency)} per {per} hour")
    yield _facts([capture, *terms.other_charges])
    scope = "" if terms.rate_card else "The terms set no other price."
    yield _paragraph(f"Prices are before tax. {scope}")


def _acceptance(status: AnnexStatus) -> Iterator[AnnexBlock]:
    plan, terms = status.plan, status.contract.terms
    accuracy = terms.label_accuracy
    format = plan.requirement("delivery_format")
    yield _facts(
        [
            ("Usable-hour yield", f"At least {number(plan.thresholds.usable_yield * 100)}%"),
            (
                "Label accuracy",
                "Not fixed" if accuracy is None else f"At least {number(accuracy)}%",
            ),
            ("Format", " or ".join(format.options) if format else "Not fixed"),
        ]
    )
    yield _paragraph(
        "The yield is a lot’s usable hours divided by its raw hours. A lot passes if it meets "
        "these limits, the schedule, the conditions and each required limit of the spec. The buyer "
        "then accepts the lot or sends it back, and gives a reason for anything but accepting a "
        "pass. Nothing is payable for a lot that is sent back."
    )


def _payable(terms: Terms, passing: Decimal) -> Iterator[AnnexBlock]:
    """The examples come from the rule that gives a real lot its account."""
    threshold, short = terms.applied_threshold, passing * Decimal("0.8")
    if terms.price_per == "usable_hour":
        rule = "Capture is paid for usable hours only."
    elif threshold is None or threshold == 100:
        rule = "Capture is paid for every raw hour of an accepted lot. None is recollected free."
    else:
        short = min(short, (100 - threshold) * Decimal("0.8"))
        rule = (
            f"The vendor recollects at its own cost when over {number(threshold)}% of a lot is "
            f"rejected. Payable hours are the usable hours divided by "
            f"{number(1 - threshold / 100)}, and never more than the raw hours."
        )
    yield _facts([("Rule", rule)])
    if _example(short, terms).owed_hours:
        yield _paragraph(
            "The raw hours that are not payable are owed. A replacement lot clears hours owed, and "
            "is paid like any other lot."
        )
    for name, usable in (("meets", passing), ("misses", short)):
        account = _example(usable, terms)
        yield AnnexBlock(kind="heading", text=f"Example: an accepted lot that {name} the yield")
        owed = f"{_hours(account.owed_hours)} are" if account.owed_hours else "none are"
        yield _paragraph(
            f"Of {_hours(account.raw_hours)} raw hours, {_hours(account.usable_hours)} are usable. "
            f"{_hours(account.payable_hours)} hours are payable, and {owed} owed."
        )
        rows = [(line.name, line.basis, number(line.amount, 2)) for line in account.lines]
        yield AnnexBlock(
            kind="table",
            headings=("Charge", "Calculation", terms.currency),
            rows=(*rows, ("Total", "", number(account.total, 2))),
            adds_up=True,
        )


def _example(usable: Decimal, terms: Terms) -> lots.LotAccount:
    return lots.account(EXAMPLE_HOURS, usable, terms)


def _hours(hours: Decimal) -> str:
    return number(round(hours, 4))


def _appeals(terms: Terms) -> Iterator[AnnexBlock]:
    yield _facts([("Appeal period", terms.appeal_period)])
    if terms.applied_appeal_days:
        yield _paragraph(
            "Once a lot’s report is shared, the vendor can see each rejected episode with its "
            "reason, and appeal it. The period starts on the next day, and again if the report "
            "later rejects more episodes. The buyer rules on each appeal. An appeal that is upheld "
            "after acceptance adds its hours to the lot. A lot that was sent back cannot be "
            "appealed."
        )


def _conditions(status: AnnexStatus) -> Iterator[AnnexBlock]:
    conditions = enumerate(status.contract.terms.conditions, start=1)
    rows = [(f"Condition {n}", WITHHELD if n in status.withheld else it) for n, it in conditions]
    yield _facts(rows) if rows else _paragraph("There are no further conditions.")


def _audit(status: AnnexStatus) -> Iterator[AnnexBlock]:
    plan = status.plan
    again = "The buyer may audit delivered data again"
    yield _facts(
        [
            ("Episodes that people review", _sample(plan.review_share)),
            ("Labels that are audited", _sample(plan.label_share)),
            ("Right to re-audit", again if status.contract.terms.may_reaudit else "None"),
        ]
    )
    yield _paragraph(
        "The buyer draws each sample at random, and may review further episodes. The share of the "
        "random sample that reviewers reject is also taken off the episodes that nobody reviewed."
    )


def _sample(share: Decimal) -> str:
    return f"{number(share * 100)}% of each lot" if share else "None"


def _spec(status: AnnexStatus) -> Iterator[AnnexBlock]:
    version, plan = status.lot.spec, status.plan
    spec = version.document
    yield _paragraph(
        f"“{spec.title}”, {str(version).lower()}. Where it differs from the sections above, they "
        "come first. Missing a preferred limit does not fail a lot."
    )
    if spec.summary:
        yield AnnexBlock(kind="markdown", text=spec.summary)
    for section in spec.sections:
        yield AnnexBlock(kind="heading", text=section.heading)
        if section.text:
            yield AnnexBlock(kind="markdown", text=section.text)
        if agreed := [plan.requirement(item.key) or item for item in section.requirements]:
            headings = ("Requirement", "Limit", "Level", "Verified by")
            rows = tuple(_requirement(item, status.contract.terms) for item in agreed)
            yield AnnexBlock(kind="table", headings=headings, rows=rows)


def _requirement(item: Requirement, terms: Terms) -> Row:
    """The spec's volume is for the whole purchase, of which this vendor may have a part."""
    is_agreed = item.key in ("usable_hours", "weekly_hours") and getattr(terms, item.key)
    limit = "as in section 1" if is_agreed else item.limit
    return item.label, limit, item.level.label, item.verification
