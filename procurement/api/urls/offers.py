from django.urls import path

from procurement.api import offers

patterns = [
    path("purchases/<int:purchase_id>/questions/", offers.Questions.as_view(), name="questions"),
    path("purchases/<int:purchase_id>/offers/", offers.Offers.as_view(), name="offers"),
    path("offers/<int:offer_id>/", offers.OneOffer.as_view(), name="offer"),
    path("offers/<int:offer_id>/revisions/", offers.Revisions.as_view(), name="offer_revisions"),
]
