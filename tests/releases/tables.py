"""Which tables the kept workspace has to fill."""

import json
from zipfile import ZipFile

from tests.recovery.contents import MANIFEST

ALLAUTH = "django-allauth's own, filled only by signing in through a provider."
#: The tables that may have no row, and why.
MAY_BE_EMPTY = {
    "account.emailaddress": ALLAUTH,
    "account.emailconfirmation": "Tengate confirms addresses by its own links.",
    "auth.group": "Rights come from roles, and never from Django's groups.",
    "auth.group_permissions": "There are no groups.",
    "socialaccount.socialaccount": ALLAUTH,
    "socialaccount.socialapp": "The provider comes from the settings.",
    "socialaccount.socialtoken": "A provider's tokens are not stored.",
}


def kept_rows(release):
    """By model, how many rows the release's workspace has."""
    with ZipFile(release / "backup.zip") as archive:
        tables = json.loads(archive.read(MANIFEST))["tables"]
    return {label: table["rows"] for label, table in tables.items()}


def unfilled(rows):
    return sorted(label for label, count in rows.items() if not count and label not in MAY_BE_EMPTY)
