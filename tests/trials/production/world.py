"""Everything that the trials work on, built once, and a client that uses it over HTTP."""

import json
import re
from types import SimpleNamespace

import requests

from core.services import tokens
from procurement.services import links
from tests import cast as people
from tests.decisions import build as decisions
from tests.inspection import deliveries
from tests.pilots import build as pilots
from tests.procurement import build as procurement
from tests.procurement import vendors
from tests.servers import wait_for


def build(proposals):
    """Runs in the workspace's own process."""
    cast = people.create()
    offer = pilots.offer(cast)
    asking = procurement.locked(cast)
    invited = vendors.issued(cast, asking, "Arcline Robotics", "Brightfield Data")
    proposed = [decisions.proposed(cast, *decisions.informal(cast)) for _ in range(proposals)]
    made = {
        "tokens": {
            role: tokens.create(actor=cast[role], name="Trials", days=1)
            for role in ("lead", "approver")
        },
        "offer": offer.pk,
        "delivery": pilots.planned(cast, offer, must_run=["structure"]).pk,
        "asking": asking.pk,
        "vendor_link": links.grant(actor=cast.lead, offer=invited[0]).get_absolute_url(),
        "proposals": [
            {"id": it.pk, "hash": it.content_hash, "purchase": it.purchase_id} for it in proposed
        ],
    }
    print(json.dumps(made))


def built_in(workspace, *, proposals=0):
    code = f"from {__name__} import build; build({proposals})"
    return SimpleNamespace(**json.loads(workspace.python(code)))


def archive(folder, **options):
    return deliveries.zipped(deliveries.delivery(folder, cameras=(), **options)).read_bytes()


class Client(requests.Session):
    """Each request has a connection of its own, and so may meet any of the server's processes."""

    def __init__(self, url, *, certificate=True, token=None):
        super().__init__()
        self.url, self.verify, self.trust_env = url, certificate, False
        self.headers.update({"Connection": "close", "Origin": url})
        if token:
            self.headers["Authorization"] = f"Bearer {token}"

    def request(self, method, url, **options):
        return super().request(method, self.url + url, timeout=120, **options)

    def submit(self, path, fields, **options):
        """Open a page, and send its form."""
        token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', self.get(path).text)[1]
        return self.post(path, {"csrfmiddlewaretoken": token, **fields}, **options)

    def sign_in(self, role, password=people.PASSWORD, **options):
        fields = {"login": f"{role}@example.com", "password": password}
        return self.submit("/accounts/login/", fields, **options)

    def api(self, method, path, **options):
        reply = self.request(method, f"/api/v1/{path.removeprefix('/api/v1/')}", **options)
        assert reply.ok, reply.text
        return reply.json()

    def add_evidence(self, offer, name, content):
        path = f"/api/v1/offers/{offer}/gates/1/evidence/"
        return self.post(path, files={"file": (name, content)})

    def announce(self, delivery, name, content):
        body = {"name": name, "size": len(content), "resume_key": name}
        return self.api("POST", f"deliveries/{delivery}/batches/", json=body)

    def send_piece(self, batch, content, size):
        at, kind = batch["received"], {"Content-Type": "application/octet-stream"}
        return self.put(f"{batch['upload_url']}?offset={at}", content[at : at + size], headers=kind)

    def opened(self, batch):
        """The batch, once a worker has unpacked it."""
        wait_for(lambda: self.api("GET", batch["url"])["episode_count"], "the batch to be opened")
        return self.api("GET", batch["url"])

    def sign(self, proposal):
        body = {"content_hash": proposal["hash"], "password": people.PASSWORD}
        self.api("POST", f"decisions/{proposal['id']}/signatures/", json=body)
