"""Whether the words in a consent or licence field clearly give it, or clearly deny it.

A field gives it only if every word in it is understood, so new wording is unclear, never a pass.
"""

import re
import unicodedata

from sheets.values import is_boolean, is_no

_SUBJECT = "consents?|licen[cs]es?|permission|release|agreement|approval|authori[sz]ation|signature"
_GRANT = (
    "yes|true|given|gave|granted|obtained|signed|received|collected|provided|confirmed|verified"
    "|approved|agreed|accepted|authori[sz]ed|cleared|consented|licen[cs]ed|valid|active"
    "|on file|on record|opted in|(?:non ?)?exclusive|perpetual"
    "|erteilt|unterschrieben|accordé|signé|otorgado|firmado|同意|已同意|已签署"
)
#: Words that change nothing beside a grant.
_NEUTRAL = (
    f"{_SUBJECT}|forms?|status|written|in writing|informed|explicit|full|fully|duly|digitally"
    "|electronically|notari[sz]ed|witnessed|dated|worldwide|irrevocable|royalty free|commercial"
    "|participants?|operators?|wearers?|subjects?|all|the|a|and|by|from|on|is|was|has|have|been"
    "|under|version"
)
_PUBLIC_LICENCE = (
    r"(?:mit|isc|unlicense|public domain|apache|bsd(?: \d clause)?|[al]?gpl|mpl|odbl|pddl|odc by"
    r"|cdla (?:permissive|sharing)|cc ?0|cc by(?: nc)?(?: sa| nd)?|creative commons attribution)"
    r"(?: licen[cs]e)?(?: version)?(?: ?v?\d(?: \d)?)?(?: international| universal)?"
)
_ENDED = "withdrawn|withdrew|revoked|rescinded|retracted|expired|lapsed|terminated|cancell?ed"
_DENIAL = (
    f"{_ENDED}|refused|refuses|rejected|denied|declined|declines|withheld|objected|suspended"
    "|void|voided|invalid|missing|absent|pending|awaiting|awaited|outstanding|opted out"
    "|un(?:signed|licen[cs]ed|consented|authori[sz]ed|approved|calibrated)|non ?consent(?:ed|ing)"
    "|widerrufen|verweigert|abgelehnt|refusé|retiré|révoqué|revocado|denegado|不同意|已撤回"
)
_NOT = "no|not|never|without|cannot|(?:did|does|do|was|is|has|have|had|wo|ca)n ?t"
_MONTH = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)


def _phrase(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\S)(?:{pattern})(?!\S)")


DATE = re.compile(
    r"\d{4}[-/.]\d\d?[-/.]\d\d?(?:[t ]\d\d:[\d:.]+z?)?|\d\d?[-/.]\d\d?[-/.]\d{4}"
    rf"|\b(?:\d\d? )?(?:{_MONTH}) (?:\d\d?,? )?\d{{4}}"
)
SEPARATORS = re.compile(r"[\s_\-–—.,;:()\[\]'’\"“”]+")
CAMEL_CASE = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
STILL_STANDS = _phrase(f"(?:not|never) (?:been )?(?:{_ENDED}|opted out)")
#: A denial beside one of these may be a mere possibility, or may have been reversed.
DOUBT = _phrase(
    r"\?|if|unless|until|whether|or|may|can|could|might|maybe|possibly|will|would|be|except|but"
    "|re ?(?:signed|granted|consented)|renewed|reinstated|restored|again|now|previous|previously"
    r"|old|earlier|initially|renewal|required|needed|necessary|applicable|^0|none|nothing|nobody"
)
DENIED = _phrase(_DENIAL)
NEGATED_DENIAL = _phrase(rf"(?:{_NOT})(?: \S+){{0,2}} (?:{_DENIAL})|(?:{_DENIAL}) (?:no|false)")
NEGATED_GRANT = _phrase(
    rf"(?:{_NOT})(?: (?:yet|longer|give|grant|{_NEUTRAL}))*"
    f" (?:{_GRANT}|{_SUBJECT}|forms?|sign|agree|available|calibrat(?:ed|ion))"
    f"|^(?:(?:{_GRANT}|{_NEUTRAL}) )*(?:{_SUBJECT}|signed|given|granted|obtained) (?:no|false)$"
    "|^not yet$"
)
#: A numbered form is a record that can be asked for.
GIVEN = _phrase(rf"{_GRANT}|form (?:no )?0*[1-9]\d*")
PUBLIC_LICENCE = _phrase(_PUBLIC_LICENCE)
NEUTRAL = _phrase(rf"{_NEUTRAL}|v\d+(?: \d+)?")


def is_given(kind: str, text: str) -> bool | None:
    """`kind` is "consent" or "licence". None where a person has to read it."""
    if is_denied(text):
        return False
    if is_boolean(text.strip(" .!")):
        return True
    rest, licences = STILL_STANDS.sub("", _words(text)), 0
    if kind == "licence":
        rest, licences = PUBLIC_LICENCE.subn("", rest)
    rest, grants = GIVEN.subn("", rest)
    return True if (grants or licences) and not NEUTRAL.sub("", rest).strip() else None


def is_denied(text: str) -> bool:
    words = _words(text)
    if is_no(text.strip(" .!")) or words == "none":
        return True
    if DOUBT.search(words):
        return False
    return bool(NEGATED_GRANT.search(words) or DENIED.search(NEGATED_DENIAL.sub("", words)))


def _words(text: str) -> str:
    """In lower case, without dates or punctuation. Any other sign stays, and is not understood."""
    text = CAMEL_CASE.sub(" ", unicodedata.normalize("NFKC", text)).casefold()
    return SEPARATORS.sub(" ", DATE.sub(" ", text).replace("?", " ? ")).strip()
