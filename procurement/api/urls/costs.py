from django.urls import path

from procurement.api import costs

patterns = [
    path(
        "purchases/<int:purchase_id>/comparison/", costs.OffersCompared.as_view(), name="comparison"
    ),
    path(
        "purchases/<int:purchase_id>/comparison/workbook/",
        costs.Workbook.as_view(),
        name="comparison_workbook",
    ),
    path("purchases/<int:purchase_id>/break-even/", costs.BreakEven.as_view(), name="break_even"),
    path(
        "purchases/<int:purchase_id>/cost-assumptions/",
        costs.Assumptions.as_view(),
        name="cost_assumptions",
    ),
    path("offers/<int:offer_id>/cost/", costs.OfferCost.as_view(), name="offer_cost"),
]
