"""What a dump of the real database gives away, and what opens without the key."""

import base64
import json
import re
import sqlite3
import zlib
from contextlib import closing, suppress

import psycopg

from tests.system.installation import empty_workspace

#: Every secret, made through the pages and the API so that sessions, mail and answers hold them.
SEED = """
import json
from allauth.mfa.models import Authenticator
from django.test import Client
from django.test.utils import setup_test_environment
from core import encryption
from core.services import tokens
from procurement.services import notices
from tests import cast
from tests.core.sign_in import enrol
from tests.procurement import build, vendors
setup_test_environment()
people = cast.create()
[offer] = vendors.issued(people, build.locked(people), "Arcline Robotics")
vendor = vendors.portal(people, offer)
vendor.post(f"{vendor.root}questions/", {"question": "Why?"}, headers={"Idempotency-Key": "1"})
vendors.submit(vendor)
notices.tell(offer, subject="News", text="News")
app = enrol(people.approver)
factors = Authenticator.objects.all()
held = [encryption.decrypt(f.data.get("secret") or f.data["seed"]) for f in factors]
browser = Client()
browser.force_login(people.admin)
half_set_up = browser.get("/accounts/second-factor/").context["key"].replace(" ", "")
form = {"idempotency_key": "2", "name": "Counsel", "email": "c@example.com", "days": 1}
print(json.dumps({
    "link": offer.link.token,
    "offer": offer.pk,
    "secret": encryption.decrypt(factors.get(type="totp").data["secret"]),
    "lead": tokens.create(actor=people.lead, name="Script", days=1),
    "others": [
        *held, *app.recovery, half_set_up, browser.session.session_key,
        browser.post("/accounts/", form).context["secret"],
        browser.post("/people/invite/", form).context["link"].token,
    ],
}))
"""
USE = """
from django.test import Client
from django.test.utils import setup_test_environment
from core.models import User
from core.services import identity
from tests.cast import PASSWORD
setup_test_environment()
assert Client().get("/vendor/{link}/passphrase/").status_code == 200
reply = Client().get("/api/v1/offers/{offer}/link/", headers={{"Authorization": "Bearer {lead}"}})
assert reply.json()["url"].endswith("/vendor/{link}/")
approver = User.objects.get(email="approver@example.com")
identity.require(approver, password=PASSWORD, code="{code}")
"""


def dump(workspace):
    """Every value of every table, and what it holds in base 64 or zlib, as sessions are packed."""
    if url := workspace.env.get("DATABASE_URL"):
        with psycopg.connect(url) as database:
            tables = database.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
            rows = [database.execute(f'TABLE "{t}"').fetchall() for (t,) in tables.fetchall()]
    else:
        with closing(sqlite3.connect(workspace.folder / "data" / "tengate.sqlite3")) as database:
            rows = list(database.iterdump())
    found = [text := str(rows).encode()]
    for word in re.findall(rb"[\w+/-]{24,}", text):
        with suppress(ValueError, zlib.error):
            found.append(base64.urlsafe_b64decode(word + b"=="))
            found.append(zlib.decompress(found[-1]))
    return b"\n".join(found)


def test_a_dump_holds_no_secret_and_a_backup_opens_them_all_elsewhere(workspace, tmp_path):
    # Nothing is sent: no worker runs, and the seed's mail goes to Django's test outbox.
    workspace.env["EMAIL_URL"] = "memorymail://"
    assert workspace.run("migrate").returncode == 0
    made = json.loads(workspace.python(SEED).splitlines()[-1])

    dumped = dump(workspace)

    assert all(word in dumped for word in (b"Arcline Robotics", b"core.send_mail", b"Counsel"))
    secrets = [made["link"], made["secret"], made["lead"], *made["others"]]
    assert [secret for secret in secrets if secret.encode() in dumped] == []

    assert workspace.run("backup", tmp_path / "backup.zip").returncode == 0
    (tmp_path / "other").mkdir()
    with empty_workspace(tmp_path / "other") as other:
        other.env["TENGATE_SECRET_KEY"] = "another secret key"
        restored = other.run("restore", tmp_path / "backup.zip")
        assert restored.returncode == 0, restored.stderr
        other.python(USE.format(**made, code=made["others"][2]))

    (tmp_path / "data" / "keys" / "encryption-key").unlink()
    refused = workspace.run("migrate")
    assert (refused.returncode, "encryption-key is missing" in refused.stderr) == (2, True)
