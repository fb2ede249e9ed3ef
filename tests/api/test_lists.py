from procurement.services import cancellation, offers, spec_notes
from tests.procurement import build


def test_pages_follow_on_and_keep_their_filter(cast, api):
    purchase, lead = build.started(cast), api(cast.lead)
    for name in ("Arm A", "Leg", "Arm B", "Arm C"):
        offers.add_vendor(actor=cast.lead, purchase=purchase, name=name)

    first = lead.get(f"/api/v1/purchases/{purchase.pk}/offers/?vendor=arm&page_size=2").json()
    second = lead.get(first["next"]).json()

    rows = first["results"] + second["results"]
    assert [row["vendor"] for row in rows] == ["Arm A", "Arm B", "Arm C"]
    assert (first["count"], second["next"]) == (3, None)


def test_filters_narrow_a_list(cast, api):
    purchase, cancelled = build.started(cast), build.started(cast, title="Shelves")
    cancellation.cancel(actor=cast.lead, purchase=cancelled, reason="No budget")
    _, done = (spec_notes.comment(actor=cast.lead, purchase=purchase, text=t) for t in "AB")
    spec_notes.resolve(actor=cast.lead, comment=done)
    lead, own = api(cast.lead), f"purchases/{purchase.pk}/"

    def listed(path, field):
        return [row[field] for row in lead.get(f"/api/v1/{path}").json()["results"]]

    assert listed("purchases/", "title") == ["Shelves", "Tote picking"]
    assert listed("purchases/?state=cancelled", "title") == ["Shelves"]
    assert listed(f"{own}spec/comments/?resolved=false", "text") == ["A"]
    assert listed(f"{own}team/?role=scorer", "roles") == [["scorer"], ["scorer"]]
    assert listed(f"{own}activity/?action=team.&after=4", "number") == [6, 5]
    assert listed("people/?email=VIEWER@example.com", "id") == [cast.viewer.pk]


def test_a_query_that_cannot_be_followed_is_refused_by_name(cast, api):
    lead, activity = api(cast.lead), f"purchases/{build.started(cast).pk}/activity/"
    queries = {
        "purchases/?state=opne": "state",
        "purchases/?state=": "state",
        "purchases/?stat=open": "stat",
        "purchases/?state=open&state=decided": "state",
        "purchases/?created_since=yesterday": "created_since",
        "purchases/?page=0": "page",
        "purchases/?page=2": "page",
        "purchases/?page_size=1001": "page_size",
        "people/?is_admin=maybe": "is_admin",
        "rubrics/?title=x": "title",
        f"{activity}?actor={10**30}": "actor",
        f"{activity}sheet/?since=0": "since",
    }

    for query, name in queries.items():
        reply = lead.get(f"/api/v1/{query}")
        assert (reply.status_code, list(reply.json()["error"]["fields"])) == (400, [name]), query
