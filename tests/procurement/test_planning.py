from procurement import progress
from procurement.models import Purchase, Stage
from procurement.models.planning import OpenDataset
from procurement.selectors import licences
from tests.procurement import build, licence_steps


def test_the_api_gives_the_same_figures(cast, api):
    client = api(cast.outsider)
    rig = {"price": 20000, "months": 18, "days": 22, "shifts": 2, "hours": 8, "utilisation": 70}

    def ask(name, **body):
        return client.post(f"/api/v1/planning/{name}/", body).json()

    assert ask("approach", hours=1000, budget=90000)["approach"] == "hybrid"
    assert ask("diagnosis", spec_written=False, yield_known=False)["is_bottleneck"] is True
    assert ask("qa", monthly_hours=200)["monthly"] == {"low": "1000", "high": "2400"}
    assert ask("rig", **rig)["hourly"].startswith("4.509")
    assert "more than 24 hours" in ask("rig", **rig | {"shifts": 4})["error"]["message"]


def test_open_data_blocks_signing_until_every_set_is_reviewed(cast, web, api):
    purchase = build.published(cast, tops_up_open_data=True)
    lead, client, url = web(cast.lead), api(cast.lead), f"/purchases/{purchase.pk}/open-data/"

    def standing():
        fresh = Purchase.objects.get()
        (stage,) = [item for item in progress.stages(fresh) if item.stage == Stage.LICENCES]
        return stage.state, licences.blockers(fresh)

    assert standing() == ("active", ["This purchase tops up open data, but names no dataset."])
    assert "76,000" in lead.get(url).text
    droid = licence_steps.reviewed(cast, purchase)
    review = lead.post(url, {"name": "Ego4D"}).url
    assert lead.post(url, {"name": "ego4d"}).url == review
    slip = client.post(f"/api/v1{url}", {"name": "A slip"}).json()
    assert client.delete(f"/api/v1/open-data/{slip['id']}/").status_code == 204
    assert standing() == ("active", ["The licence of Ego4D is not reviewed."])

    body = {"revision": 1, "verdict": "conditional", "licence": "Its own agreement"}
    assert web(cast.viewer).post(review, body).status_code == 403
    assert set(lead.post(review, body).context["form"].errors) == {"note", "mismatch"}
    body |= {"verdict": "rejected", "note": "We have not signed it."}
    lead.post(review, body)
    assert client.put(f"/api/v1{review}", body).status_code == 200
    assert client.put(f"/api/v1{review}", body | {"note": "Too dear."}).status_code == 409
    assert "stays on the record" in lead.post(f"/open-data/{droid.pk}/remove/", follow=True).text

    assert standing() == ("done", [])
    assert [item.verdict for item in OpenDataset.objects.all()] == ["conditional", "rejected"]
    assert "We have not signed it." in web(cast.viewer).get(url).text


def test_a_purchase_without_open_data_has_no_such_stage(cast, web):
    purchase = build.started(cast)

    assert licences.blockers(purchase) == []
    assert web(cast.lead).get(f"/purchases/{purchase.pk}/open-data/").status_code == 404
