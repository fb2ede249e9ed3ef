from django.urls import path

from procurement.views import licences, planning

patterns = [
    path("planning/", planning.approach, name="planning"),
    path("planning/costs/", planning.costs, name="planning_costs"),
    path("purchases/<int:purchase_id>/open-data/", licences.datasets, name="licences"),
    path("open-data/<int:dataset_id>/", licences.review, name="licence_review"),
    path("open-data/<int:dataset_id>/remove/", licences.remove, name="dataset_remove"),
]
