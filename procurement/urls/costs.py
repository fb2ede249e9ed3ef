from django.urls import path

from procurement.views import comparison, costs

patterns = [
    path("purchases/<int:purchase_id>/comparison/", comparison.page, name="comparison"),
    path(
        "purchases/<int:purchase_id>/comparison/workbook/",
        comparison.workbook,
        name="comparison_workbook",
    ),
    path("purchases/<int:purchase_id>/costs/", costs.detail, name="costs"),
    path("purchases/<int:purchase_id>/costs/assumptions/", costs.assume, name="cost_assumptions"),
    path("offers/<int:offer_id>/cost/", costs.adjust, name="cost_adjust"),
]
