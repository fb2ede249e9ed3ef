from tests.procurement import build as early
from tests.scorecards import build

A, B, C = build.EXAMPLE


def call(client, method, path, status=200, **body):
    reply = getattr(client, method)(f"/api/v1/{path}", body or None, format="json")
    assert reply.status_code == status, reply.content
    return reply.json() if reply.content else None


def lock_criteria(lead, first, root):
    draft = call(lead, "get", f"{root}/criteria/draft/")
    assert draft["gaps"] == ["Give both ends of the price range: the costs that earn a 5 and a 0."]
    call(lead, "post", f"{root}/criteria/", 400, revision=0)
    call(
        lead,
        "patch",
        f"{root}/criteria/draft/",
        revision=0,
        start_from="scaling",
        best_price="40",
        worst_price=90,
    )
    call(lead, "patch", f"{root}/criteria/draft/", 409, revision=0, start_from="balanced")
    call(lead, "patch", f"{root}/criteria/draft/", revision=1, start_from="balanced")
    locked = call(lead, "post", f"{root}/criteria/", 201, revision=2)
    assert (locked["required_gates"], locked["rubric"]) == (
        early.REQUIRED_GATES,
        build.RUBRIC.to_json(),
    )
    assert call(first, "get", f"{root}/criteria/") == locked


def start_round_and_drop_an_offer(cast, purchase, lead, approver, root):
    a, b, c, extra = ids = [early.offer(cast, purchase, name).pk for name in (A, B, C, "Tessera")]
    scorers = [cast.scorer1.pk, cast.scorer2.pk]
    started = call(lead, "post", f"{root}/scoring-rounds/", 201, offers=ids, scorers=scorers)
    round = f"scoring-rounds/{started['id']}"
    change = call(lead, "post", f"{round}/changes/", 201, offers=[extra], reason="No robot data")
    call(lead, "post", f"round-changes/{change['id']}/decision/", 403, confirm=True)
    call(approver, "post", f"round-changes/{change['id']}/decision/", confirm=True)
    call(lead, "post", f"{round}/reminder/", 204)
    return a, b, c, ids, scorers, round


def mark_and_submit(first, second, root, a, b, c, ids, round):
    for client, throughput in ((first, 3), (second, 5)):
        call(client, "get", f"{round}/marks/", 403)
        call(
            client, "post", f"{root}/declarations/", 204, declarations=[{"offer": pk} for pk in ids]
        )
        cards = [
            {
                "offer": pk,
                "marks": {key: {"mark": mark} for key, mark in zip(build.KEYS, row, strict=True)},
            }
            for pk, row in zip((a, b, c), build.EXAMPLE.values(), strict=True)
        ]
        cards[0]["marks"]["throughput"]["mark"] = throughput
        own = call(client, "patch", f"{round}/marks/", scorecards=cards, revision=0)
        assert own["scorecards"][1]["total"] == "89.4"
        refused = call(client, "post", f"{round}/submission/", 400)
        assert refused["error"]["fields"] == {
            f"{b}.licensing": f"{B}, Licensing, consent and provenance: "
            "Needs a note, because it is under the knock-out."
        }
        note = [{"offer": b, "marks": {"licensing": {"note": "Half of the records"}}}]
        own = call(client, "patch", f"{round}/marks/", scorecards=note, revision=own["revision"])
        call(client, "post", f"{round}/submission/", revision=own["revision"])


def reconcile_and_confirm(first, second, a, b, c, scorers):
    state = call(first, "get", f"offers/{a}/reconciliation/")
    assert [(x["scorer"], x["mark"]) for x in state["lines"][0]["given"]] == list(
        zip(scorers, (3, 5), strict=True)
    )
    assert (state["lines"][0]["flags"], state["lines"][0]["agreed"]) == (["A gap of 2"], None)
    agreed = {"throughput": {"mark": 3, "reason": "No delivery records", "comment": "Send records"}}
    call(
        first,
        "patch",
        f"offers/{a}/reconciliation/",
        marks=agreed,
        fingerprint=state["fingerprint"],
    )
    call(
        second,
        "post",
        f"offers/{a}/reconciliation/confirmation/",
        409,
        fingerprint=state["fingerprint"],
    )
    for pk in (a, b, c):
        for client in (first, second):
            seen = call(client, "get", f"offers/{pk}/reconciliation/")["fingerprint"]
            call(client, "post", f"offers/{pk}/reconciliation/confirmation/", fingerprint=seen)


def check_ranking(lead, approver, root, a, b):
    call(lead, "put", f"{root}/shortlist/", 400, offers=[b])
    call(lead, "put", f"{root}/shortlist/", offers=[a])
    report = call(approver, "get", f"{root}/ranking/")
    assert [(x["vendor"], x["total"], x["rank"], x["shortlisted"]) for x in report["offers"]] == [
        (A, "78.8", 1, True),
        (C, "77.8", 2, False),
        (B, "89.4", None, False),
        ("Tessera", None, None, False),
    ]
    assert (report["provisional"], report["flip"]["ties_at"]) == (False, "12.1951")
    assert report["agreement"] == {"pairs": 30, "equal": 29, "within_one": 29, "mean_gap": "0.0667"}
    assert [(x["by"], x["winners"]) for x in report["by_scorer"] + report["by_preset"]] == [
        ("First scorer", [A]),
        ("Second scorer", [A]),
        ("Balanced", [A]),
        ("Early stage", [A]),
        ("Scaling", [C]),
    ]
    tried = call(approver, "post", f"{root}/ranking/what-if/", weights={"throughput": "20"})
    assert [(x["vendor"], x["total"]) for x in tried["offers"]] == [(C, "79.8182"), (A, "77.0909")]
    assert call(approver, "get", f"{root}/ranking/") == report


def test_the_example_is_scored_through_the_api(cast, api):
    purchase = early.published(cast)
    lead, first, second, approver = map(api, (cast.lead, cast.scorer1, cast.scorer2, cast.approver))
    root = f"purchases/{purchase.pk}"

    lock_criteria(lead, first, root)
    a, b, c, ids, scorers, round = start_round_and_drop_an_offer(
        cast, purchase, lead, approver, root
    )
    mark_and_submit(first, second, root, a, b, c, ids, round)
    reconcile_and_confirm(first, second, a, b, c, scorers)
    check_ranking(lead, approver, root, a, b)


def test_the_library_takes_a_rubric_without_its_anchors(cast, api):
    lead, outsider = api(cast.lead), api(cast.outsider)
    saved = call(lead, "post", "rubrics/", 201, rubric=build.RUBRIC.to_json() | {"title": "Ours"})
    listed = call(outsider, "get", "rubrics/")["results"]
    assert [item["key"] for item in listed] == ["balanced", "early_stage", "scaling", saved["key"]]
    assert listed[-1]["rubric"]["best_price"] is None
    call(outsider, "delete", f"rubrics/{saved['key']}/", 403)
    call(lead, "delete", f"rubrics/{saved['key']}/", 204)


def test_a_deputy_and_a_third_person_are_named_through_the_api(cast, api, round, offers):
    offer, first = offers[0], api(cast.scorer1)
    path = f"scoring-rounds/{round.pk}"
    for mark in (True, 6, 2.5):
        cards = [{"offer": offer.pk, "marks": {"price": {"mark": mark}}}]
        call(first, "patch", f"{path}/marks/", 400, scorecards=cards)
    assert call(first, "get", f"{path}/marks/")["scorecards"][0]["suggested_price_mark"] == 4
    build.submit(cast.scorer1, round, dict.fromkeys(offers, [4] * 10))
    build.submit(cast.scorer2, round, dict.fromkeys(offers, [5] * 10))

    who = {"scorer": cast.scorer2.pk, "replacement": cast.reviewer.pk}
    asked = call(
        api(cast.lead), "post", f"{path}/changes/", 201, offers=[offer.pk], reason="Away", **who
    )
    call(api(cast.approver), "post", f"round-changes/{asked['id']}/decision/", confirm=True)
    path = f"offers/{offer.pk}/reconciliation"
    assert call(first, "get", f"{path}/")["awaited"] == [cast.scorer1.pk, cast.reviewer.pk]
    call(first, "post", f"{path}/deadlock/", 400, referee=cast.reviewer.pk, reason="Stuck")
    state = call(first, "post", f"{path}/deadlock/", referee=cast.viewer.pk, reason="Stuck")
    assert (state["referee"], state["awaited"]) == (cast.viewer.pk, [cast.viewer.pk])
