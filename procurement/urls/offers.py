from django.urls import path

from procurement.views import links, offers

patterns = [
    path("purchases/<int:purchase_id>/offers/", offers.listing, name="offers"),
    path("offers/<int:offer_id>/", offers.offer, name="offer"),
    path("offers/<int:offer_id>/enter/", offers.enter, name="offer_enter"),
    path("offers/<int:offer_id>/link/", links.link, name="offer_link"),
    path("offers/<int:offer_id>/link/revoke/", links.revoke, name="link_revoke"),
    path("offers/<int:offer_id>/link/reset/", links.reset_passphrase, name="passphrase_reset"),
    path("evidence/<int:evidence_id>/", offers.evidence, name="evidence_download"),
]
