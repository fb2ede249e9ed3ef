from django.urls import path

from procurement.api import specs

patterns = [
    path("purchases/<int:purchase_id>/spec/draft/", specs.Draft.as_view(), name="spec_draft"),
    path(
        "purchases/<int:purchase_id>/spec/versions/", specs.Versions.as_view(), name="spec_versions"
    ),
]
