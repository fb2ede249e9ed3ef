"""The all-in cost of a usable hour. Worked in fractions, so that equal costs tie exactly."""

from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction as F

from core.documents import Document, Number, plain
from core.errors import DomainError
from procurement.rules.quote import Assumptions, ExchangeRate, Quote, YieldSource


# Its name is that of a component of the API.
class Line(Document):
    key: str
    name: str
    total: Number
    per_usable_hour: Number


class Cost(Document):
    vendor: str
    currency: str
    usable_yield: Number | None
    yield_source: YieldSource
    exchange_rate: ExchangeRate | None = None
    #: What stops the quote from being costed. While anything does, it has no figures.
    missing: tuple[str, ...] = ()
    lines: tuple[Line, ...] = ()
    raw_hours: Number | None = None
    total: Number | None = None
    per_usable_hour: Number | None = None
    rank: int | None = None


class Payable(Document):
    payable_hours: Number
    owed_hours: Number


def cents(amount: Decimal) -> Decimal:
    """For display only."""
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP, Context(prec=60))


def all_in(quote: Quote, assumptions: Assumptions) -> Cost:
    cost = Cost(
        vendor=quote.vendor,
        currency=assumptions.currency,
        usable_yield=quote.usable_yield,
        yield_source=quote.yield_source,
        exchange_rate=_exchange(quote, assumptions),
        missing=tuple(_missing(quote, assumptions)),
    )
    if cost.missing:
        return cost
    usable, lines = F(assumptions.usable_hours), _lines(quote, assumptions)
    total = sum((amount for _, _, amount in lines), F(0))
    figures = {
        "lines": [
            {"key": key, "name": name, "total": exact(x), "per_usable_hour": exact(x / usable)}
            for key, name, x in lines
            if x or key == "capture"
        ],
        "raw_hours": exact(usable / F(quote.usable_yield or 1)),
        "total": exact(total),
        "per_usable_hour": exact(total / usable),
    }
    try:
        return Cost.parse(cost.to_json() | figures)
    except DomainError:
        # One absurd quote must not stop the others from being compared.
        return cost.model_copy(update={"missing": ("Its figures are too large or too small.",)})


def compare(quotes: Iterable[Quote], assumptions: Assumptions) -> list[Cost]:
    return rank(all_in(quote, assumptions) for quote in quotes)


def order(cost: Cost) -> tuple[bool, Decimal]:
    return cost.total is None, cost.total or Decimal(0)


def rank(costs: Iterable[Cost]) -> list[Cost]:
    """Cheapest first. Ties share a rank; what cannot be costed comes last, unranked."""
    costs = sorted(costs, key=order)
    ranks: dict[Decimal | None, int] = {}
    for place, cost in enumerate(costs, 1):
        if cost.total is not None:
            ranks.setdefault(cost.total, place)
    return [cost.model_copy(update={"rank": ranks.get(cost.total)}) for cost in costs]


def break_even(first: Quote, second: Quote, assumptions: Assumptions) -> Decimal | None:
    """The triage cost of a rejected hour at which two quotes cost the same, if there is one."""
    if _missing(first, assumptions) or _missing(second, assumptions):
        return None

    def gap(triage: int) -> F:
        at = assumptions.model_copy(update={"triage": Decimal(triage)})
        return _total(first, at) - _total(second, at)

    start, slope = gap(0), gap(1) - gap(0)
    return exact(-start / slope) if slope and start * slope <= 0 else None


def break_even_yield(quote: Quote, rival: Quote, assumptions: Assumptions) -> Decimal | None:
    """The yield at which `quote` would cost what `rival` does, if there is one."""
    if _missing(quote, assumptions) or _missing(rival, assumptions):
        return None

    def gap(raw: F) -> F:
        return _total(quote, assumptions, 1 / raw) - _total(rival, assumptions)

    # Cost is linear in the raw hours per usable hour, but for a bend where recollection begins.
    threshold = F(quote.recollect_above or 0)
    bend = 1 / (1 - threshold) if threshold < 1 else F(1)
    start, end = (F(1), bend) if gap(bend) > 0 else (bend, bend + 1)
    if gap(start) > 0 or gap(start) == gap(end):
        return None
    return exact(1 / (start - gap(start) * (end - start) / (gap(end) - gap(start))))


def rig_amortisation(
    *, price: Decimal, shifts: int, hours: Decimal, days: int, months: int, utilisation: Decimal
) -> Decimal:
    """A rig's price for each hour that it records."""
    if price < 0 or hours <= 0 or min(shifts, days, months) <= 0 or not 0 < utilisation <= 1:
        raise DomainError("A rig needs a price, working time, and a utilisation of up to 100%.")
    return exact(F(price) / (shifts * F(hours) * days * months * F(utilisation)))


def payable(raw: Decimal, usable: Decimal, recollect_above: Decimal | None) -> Payable:
    """The hours of a lot that are paid for, and those owed as recollection."""
    threshold = F(1 if recollect_above is None else recollect_above)
    if not (0 <= usable <= raw and 0 <= threshold <= 1):
        raise DomainError("Usable hours must lie within raw hours, and the threshold within 100%.")
    paid = F(raw) if threshold == 1 else min(F(raw), F(usable) / (1 - threshold))
    return Payable(payable_hours=exact(paid), owed_hours=exact(F(raw) - paid))


def net_rate(quote: Quote, assumptions: Assumptions) -> F:
    """The capture rate as it is quoted, after the task mix and any volume tier."""
    rate = _rate(quote, assumptions) or F(0)
    reached = [tier for tier in quote.tiers if tier.from_hours <= assumptions.usable_hours]
    if reached:
        rate *= 1 - F(max(reached, key=lambda tier: tier.from_hours).discount)
    return rate


def exact(number: F) -> Decimal:
    return Decimal(plain(Context(prec=28).divide(number.numerator, number.denominator)))


def _exchange(quote: Quote, assumptions: Assumptions) -> ExchangeRate | None:
    rates = () if quote.currency == assumptions.currency else assumptions.exchange_rates
    return next((rate for rate in rates if rate.currency == quote.currency), None)


def _rate(quote: Quote, assumptions: Assumptions) -> F | None:
    blended = F(0)
    for level, share in (assumptions.task_mix or {"": Decimal(1)}).items():
        rate = quote.rates.get(level, quote.rate)
        if rate is None and share:
            return None
        blended += F(rate or 0) * F(share)
    return blended


def _missing(quote: Quote, assumptions: Assumptions) -> list[str]:
    gaps = []
    if _rate(quote, assumptions) is None:
        by_level = "The rates by complexity need a task mix that they cover."
        gaps.append(by_level if quote.rates else "The rate is not stated.")
    elif quote.unit is None:
        gaps.append("It is not stated whether the rate is per hour or per episode.")
    if quote.usable_yield is None:
        gaps.append("The yield is not stated.")
    elif not quote.usable_yield:
        gaps.append("A yield of 0 gives no usable hours.")
    if quote.currency != assumptions.currency and not _exchange(quote, assumptions):
        gaps.append(f"No exchange rate from {quote.currency} to {assumptions.currency} is given.")
    if quote.is_per_episode and not quote.episode_seconds:
        gaps.append("A price per episode needs the length of an episode.")
    return gaps


def _total(quote: Quote, assumptions: Assumptions, at_yield: F | None = None) -> F:
    return sum((amount for _, _, amount in _lines(quote, assumptions, at_yield)), F(0))


def _lines(
    quote: Quote, assumptions: Assumptions, at_yield: F | None = None
) -> list[tuple[str, str, F]]:
    """For a quote that misses nothing."""
    usable, good = F(assumptions.usable_hours), at_yield or F(quote.usable_yield or 1)
    raw = usable / good
    exchange = _exchange(quote, assumptions)
    fx = F(exchange.rate) if exchange else F(1)
    rate = net_rate(quote, assumptions) * fx
    if quote.is_per_episode and quote.episode_seconds:
        rate *= 3600 / F(quote.episode_seconds)
    threshold = F(1 if quote.recollect_above is None else quote.recollect_above)
    capture = rate * usable / (1 if quote.is_for_usable else max(good, 1 - threshold))
    read = F(assumptions.terabytes) * F(assumptions.full_reads)
    lines = [
        ("capture", "Capture", capture),
        ("qa", "QA", F(quote.qa_rate) * fx * raw),
        *(("annotation", p.name, F(p.rate) * fx * F(p.share) * usable) for p in quote.passes),
        ("storage", "Storage and versioning", F(quote.storage_share) * capture),
        ("egress", "Egress", read * F(quote.egress_per_tb) * fx),
    ]
    share = F(assumptions.conversion_share) if quote.needs_conversion else F(0)
    times = {"once": F(1), "raw_hour": raw, "usable_hour": usable, "rejected_hour": raw - usable}
    return [
        *lines,
        ("conversion", "Format conversion", share * sum(amount for _, _, amount in lines)),
        ("triage", "Triage of rejected data", F(assumptions.triage) * (raw - usable)),
        *(("fee", fee.name, F(fee.amount) * fx * times[fee.per]) for fee in quote.fees),
        *(
            ("own", own.name, F(own.amount) * times[own.per])
            for own in (*assumptions.own_lines, *quote.own_lines)
        ),
    ]
