"""A delivery's acceptance file. It is for the vendor, and holds nothing of another."""

from importlib.metadata import version
from io import BytesIO

from django.http import FileResponse

import inspection
from core.http.requests import attachment
from pilots.models import Delivery
from pilots.rules.acceptance import Acceptance
from pilots.selectors import copies


def acceptance(delivery: Delivery) -> Acceptance:
    """`delivery` may be a lot that has not been opened yet."""
    paid = copies.paid_for(delivery).exclude(fingerprint="").order_by("fingerprint")
    return Acceptance.from_plan(
        delivery.plan,
        inspection.Profile.from_json(delivery.profile),
        title=f"{delivery.title.lower()} of “{delivery.purchase}”",
        tengate_version=version("tengate"),
        kind=delivery.kind,
        checks=delivery.checks,
        urdf=delivery.urdf,
        delivered=tuple(paid.values_list("fingerprint", flat=True).distinct()),
    )


def file_name(delivery: Delivery) -> str:
    return f"acceptance-{delivery.kind}-{delivery.number}.json"


def download(delivery: Delivery) -> FileResponse:
    return attachment(BytesIO(acceptance(delivery).to_file()), file_name(delivery))
