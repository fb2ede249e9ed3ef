"""The answers that a file states. Where it is unclear or contradicts itself, there is none."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from itertools import islice

from core.documents import plain
from procurement.rules.proposals import figures
from procurement.rules.proposals.figures import Figure
from procurement.rules.proposals.statements import Statement, statements
from procurement.rules.proposals.vocabulary import Rule, Vocabulary, pattern
from procurement.rules.questions import Bank, Kind, Part
from sheets.documents import Block

BASES = {"raw": "Per raw hour", "usable": "Per usable hour", "episode": "Per episode"}
MAX_STATEMENTS = 5_000
#: A sentence with more is a list of data.
MAX_FIGURES = 16
#: To the hour and the terabyte.
PER = {"minute": 60, "gb": 1000}


@dataclass(frozen=True)
class Suggestion:
    key: str
    value: str | list[str]
    quote: str
    #: The index of the block that the quote is from.
    block: int
    currency: str = ""


@dataclass(frozen=True)
class Reading:
    suggestions: list[Suggestion]
    #: Of the suggested prices. Blank if the file does not say.
    currency: str
    #: By key, the statements that disagree.
    conflicts: dict[str, list[Suggestion]]


def suggest(blocks: Sequence[Block], bank: Bank, words: Vocabulary) -> Reading:
    whole = "\n".join(block.text for block in blocks if not block.is_quoted)
    mark, said = (
        figures.decimal_mark(whole),
        list(islice(statements(blocks, words), MAX_STATEMENTS)),
    )
    rules = [*_label_rules(bank, words), *words.figures]
    found = [each for item in said for each in _figures(item, rules, words, mark)]
    found += [each for item in said for each in _choices(item, words)]
    found += _lists(said, words)
    currency, found = _in_one_currency(found, whole, words)
    return settle(found, bank, currency)


def settle(found: Sequence[Suggestion], bank: Bank, currency: str) -> Reading:
    """Keeps what the bank asks for and accepts, in its order, where all statements agree."""
    parts, valid = {part.key: part for part in bank.parts}, defaultdict(list)
    for item in found:
        try:
            valid[item.key].append(replace(item, value=parts[item.key].clean(item.value)))
        except (KeyError, ValueError):
            continue
    agreed, conflicts = [], {}
    for key in parts:
        distinct = list({str(item.value): item for item in reversed(valid[key])}.values())
        if len(distinct) > 1:
            conflicts[key] = sorted(distinct, key=lambda item: item.block)
        else:
            agreed += distinct
    return Reading(agreed, currency, conflicts)


def _label_rules(bank: Bank, words: Vocabulary) -> Iterator[Rule]:
    """A field that the vocabulary lacks is found by its own label."""
    known = {rule.key for rule in words.figures}
    for part in bank.parts:
        if part.kind.is_numeric and part.key not in known and (kind := _dimension(part, words)):
            yield Rule(part.key, kind, says=(pattern(re.escape(part.label) + r"\b"),))


def _dimension(part: Part, words: Vocabulary) -> str:
    if part.kind == Kind.MONEY:
        return "money"
    units = [u for u in words.units if u.scale == 1 and u.words.fullmatch(part.claim_unit)]
    return units[0].dimension if units else "" if part.unit else "count"


def _figures(
    statement: Statement, rules: Sequence[Rule], words: Vocabulary, mark: str
) -> Iterator[Suggestion]:
    found = figures.find(statement.text, words, mark)
    # "A and B cost 1 and 2 respectively" parts each figure from its name.
    if len(found) > MAX_FIGURES or words.has("in_turn", statement.text):
        return
    for figure in found:
        is_alone = sum(other.dimension == figure.dimension for other in found) == 1
        per = basis(statement.text, figure, words) if figure.dimension == "money" else ""
        rule = _rule(statement, figure, per, is_alone, rules, words)
        if not (rule and rule.key) or figure.value is None or figure.is_range:
            continue
        if _qualifiers(statement, figure, words) - set(rule.allows):
            continue
        value = figure.value * PER.get(per, 1)
        if (value * 10**6).denominator != 1:
            continue
        quote, block = statement.quote, statement.block
        yield Suggestion(rule.key, _digits(value), quote, block, figure.currency)
        if rule.key.startswith("capture_rate") and per in BASES:
            yield Suggestion("price_basis", BASES[per], quote, block)
        if rule.key in ("pilot_hours", "pilot_price"):
            yield Suggestion("pilot_offered", "Yes", quote, block)
        if rule.key == "recollection_threshold":
            yield Suggestion("recollection_payer", "The vendor above a threshold", quote, block)


def _digits(value: Fraction) -> str:
    return plain(Decimal(value.numerator) / value.denominator)


def basis(text: str, figure: Figure, words: Vocabulary) -> str:
    """What a price is for: the nearest unit after it, or else one before it."""
    start, end = figure.clause
    for span in (text[figure.end : end], text[start : figure.start]):
        if places := [(m.start(), n) for n, p in words.bases.items() if (m := p.search(span))]:
            return min(places, key=lambda place: place[0])[1]
    return ""


def _rule(
    statement: Statement,
    figure: Figure,
    per: str,
    is_alone: bool,
    rules: Sequence[Rule],
    words: Vocabulary,
) -> Rule | None:
    """The first that fits the clause, or else the sentence, or else its heading too."""
    text, heading = statement.text, statement.heading
    scopes = [text[slice(*figure.clause)]]
    if is_alone:
        scopes.append(text[: figure.clause[1]])
        if len(text.split()) <= 8 or heading.endswith("?"):
            scopes.append(f"{heading} {text}")
    if figure.dimension in ("money", "share"):
        scopes = [words.words["aside"].sub(" ", scope) for scope in scopes]
    surroundings = f"{heading} {statement.earlier} {text}"
    possible = [
        rule
        for rule in rules
        if rule.dimension == figure.dimension and (not rule.per or per in rule.per)
    ]
    tries = [(scope, rule) for scope in scopes for rule in possible if not rule.weak]
    tries += [(scopes[0], rule) for rule in possible if rule.weak]
    return next((rule for scope, rule in tries if rule.fits(scope, surroundings)), None)


def _qualifiers(statement: Statement, figure: Figure, words: Vocabulary) -> set[str]:
    """Whatever makes the figure less than the vendor's plain statement about this purchase."""
    text, (start, end) = statement.text, figure.clause
    before, after = text[start : figure.start], text[figure.end : end]
    near = re.split(r"[,;(]| and | with | which ", after)[0]
    clause = f"{before} {text[figure.start : figure.end]} {near}"
    found = set()
    for name in ("floor", "ceiling", "opening"):
        if any(len(before[m.end() :].split()) < 2 for m in words.words[name].finditer(before)):
            found.add(name)
            break
    if "+" in text[figure.start : figure.end + 1] or words.words["floor_after"].match(near.strip()):
        found.add("floor")
    if words.has("negation", words.words["no_negation"].sub(" ", clause)):
        found.add("negation")
    if words.has("disowned", after):
        found.add("negation")
    found |= {name for name in ("hope", "superseded", "other_scope") if words.has(name, clause)}
    if figure.dimension == "money" and words.has("volume", clause):
        found.add("volume")
    # These hold for the rest of the sentence, until the vendor speaks of itself or of now.
    lead = f"{text[: figure.end]} {near}"
    for name, ended_by in (("not_ours", "ours"), ("past", "present"), ("condition", "present")):
        if last := [m.end() for m in words.words[name].finditer(lead)]:
            found |= set() if words.has(ended_by, lead[last[-1] : figure.start]) else {name}
    if words.has("not_ours", statement.heading) and not words.has("ours", lead):
        found |= set() if statement.heading.endswith("?") else {"not_ours"}
    if words.has("past_work", statement.heading) and not words.has("present", lead):
        found.add("past")
    return found


def _choices(statement: Statement, words: Vocabulary) -> Iterator[Suggestion]:
    text, taken = statement.text, set()
    if words.has("not_ours", text) or words.has("hope", text):
        return
    for rule in words.choices:
        if rule.key not in taken and rule.fits(text, f"{statement.heading} {text}"):
            taken.add(rule.key)
            if rule.value:
                yield Suggestion(rule.key, rule.value, statement.quote, statement.block)


def _lists(said: Sequence[Statement], words: Vocabulary) -> Iterator[Suggestion]:
    """Several choices come from the one sentence that lists them. Two such may conflict."""
    for key, options in words.lists.items():
        found = []
        for item in said:
            if not words.has(f"lists_{key}", f"{item.heading} {item.text}"):
                continue
            offered = " ".join(
                words.words["negation"].split(clause)[0]
                for clause in re.split(r"; |,? but |, (?=not )", item.text)
                if not any(words.has(n, clause) for n in ("not_ours", "hope", "unavailable"))
            )
            picked = [option for option, names in options.items() if names.search(offered)]
            # A stream or two is mentioned in passing all through a proposal.
            if len(picked) >= (3 if key == "streams" else 1):
                found.append(Suggestion(key, picked, item.quote, item.block))
        yield from (a for a in found if not any(set(a.value) < set(b.value) for b in found))


def _in_one_currency(
    found: list[Suggestion], whole: str, words: Vocabulary
) -> tuple[str, list[Suggestion]]:
    """An offer has one currency, so prices in any but the commonest are left out."""
    stated = words.words["currency_note"].search(whole)
    declared = figures.currency_in(stated[0], words) if stated else ""
    counts = Counter(item.currency for item in found if item.currency)
    if not counts:
        return declared, found
    commonest = counts.most_common(1)[0][0]
    kept = [item for item in found if item.currency in ("", commonest)]
    is_shared_sign = commonest == "¥" or (commonest == "USD" and "$" in whole)
    if is_shared_sign and declared in ("CAD", "AUD", "SGD", "NZD", "HKD", "JPY", "CNY"):
        return declared, kept
    return commonest.strip("¥"), kept
