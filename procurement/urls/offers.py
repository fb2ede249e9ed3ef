from django.urls import path

from procurement.views import offers

patterns = [
    path("purchases/<int:purchase_id>/offers/", offers.listing, name="offers"),
    path("offers/<int:offer_id>/", offers.offer, name="offer"),
    path("offers/<int:offer_id>/enter/", offers.enter, name="offer_enter"),
    path("evidence/<int:evidence_id>/", offers.evidence, name="evidence_download"),
]
