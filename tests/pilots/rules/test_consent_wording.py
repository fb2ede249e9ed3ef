import pytest

from pilots.rules import compliance_fields, consent_wording

GIVEN = """yes|Yes.|TRUE|1|✓|ja|signed|Signed 2026-03-01|signed on 3 March 2026|consent given
|consent_obtained|ConsentGranted|OPTED_IN|written consent obtained|informed consent on file
|consent form signed by the participant|signed and notarised|yes, notarized|granted (v2)
|signed, never revoked|signed; has not been withdrawn|approved|operator consented|form no. 114
|irrevocable consent given|erteilt"""
DENIED = """no|No.|false|0|none|opted out|OPTED_OUT|OptedOut|participant opted out on 2026-03-01
|without consent|recorded without written consent|consent form revoked|signed, later withdrawn
|yes (revoked 2026-05-02)|no consent|no consent form|no signed form|not signed|not yet signed
|not yet|never consented|did not consent|didn't consent|doesn’t agree|no longer valid|unsigned
|unconsented|non-consenting|consent: no|signed: false|consent withheld|refused|declined to sign
|guardian objected|expired|lapsed|rescinded|cancelled|awaiting signature|pending|form missing
|invalid|not on file|not obtained|not valid|widerrufen|不同意|withdrew consent|ＲＥＶＯＫＥＤ"""
UNCLEAR = """notarised|notarized|noted|notified|nominal|unknown|n/a|tbd|null|-|?|yes?|signed?|maybe
|verbal|implied|assumed|partial|partly signed|see email|ask legal|under review|requested|sent
|to be signed|will be signed|signed by some|3 of 5 signed|0 signed|signed ❌|consent|consent form
|opt-out|not opted out|not withdrawn|no objection|no restrictions|not required|no consent needed
|signed, may be withdrawn|can be revoked at any time|valid unless revoked|valid until 2020-01-01
|revoked, then re-signed|expired but renewed|withdrawn: no|yes, for research only|yes/no|disputed
|given under duress|signed by a minor|forged|draft|CF-2026-0114|2026-03-01|MIT|sin firmar
|nicht erteilt|未同意|inactive|unverified|form 0|signed (illegible)"""


def cases(texts, expected):
    return [(text.strip(), expected) for text in texts.split("|")]


@pytest.mark.parametrize(
    ("text", "given"), [*cases(GIVEN, True), *cases(DENIED, False), *cases(UNCLEAR, None)]
)
def test_consent_is_given_only_in_so_many_words(text, given):
    assert consent_wording.is_given("consent", text) is given


@pytest.mark.parametrize(
    ("text", "given"),
    [
        *cases(
            "MIT|Apache-2.0|Apache License, Version 2.0|CC-BY-4.0|cc by-nc-sa 4.0|CC0-1.0", True
        ),
        *cases("BSD-3-Clause|CDLA-Permissive-2.0|Unlicense|licensed under the MIT License", True),
        *cases("perpetual, worldwide, royalty-free licence|commercial licence granted", True),
        *cases("unlicensed|no licence|not licensed|licence terminated|CC-BY-4.0 (revoked)", False),
        *cases("other|proprietary|all rights reserved|see LICENSE|not MIT|probably MIT", None),
        *cases("NOASSERTION|evaluation only|in negotiation|submitted|CC-BY?", None),
    ],
)
def test_a_licence_is_named_or_granted(text, given):
    assert consent_wording.is_given("licence", text) is given


@pytest.mark.parametrize(
    ("episodes", "files", "holds"),
    [
        ([{"consent": "yes"}, {"consent": "verbal"}], [], None),
        ([{"consent": "verbal"}], ["consent.pdf"], None),
        ([{"consent": "verbal"}, {"consent": "opted out"}], [], False),
        ([{"consent": "verbal"}, {}], [], False),
        ([{"consent_status": "revoked", "consent": "yes"}], [], False),
        ([{"consent_status": "disputed", "consent": "yes"}], [], None),
        ([{"consent": "yes", "consent_id": "CF-114"}], [], True),
        ([{"consent_id": "CF-114"}], [], None),
    ],
)
def test_the_worst_statement_stands_for_the_batch(episodes, files, holds):
    papers = compliance_fields.with_files(compliance_fields.stated(episodes), files)
    assert compliance_fields.finding("consent", papers)[0] is holds


@pytest.mark.parametrize(
    ("text", "holds"),
    [("notebook-3", True), ("cal_0114", True), ("not calibrated", False), ("n/a", False)],
)
def test_a_calibration_is_any_name_but_a_denial(text, holds):
    papers = compliance_fields.stated([{"calibration": text}])
    assert compliance_fields.finding("calibration", papers)[0] is holds
