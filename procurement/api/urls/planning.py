from django.urls import path

from procurement.api import licences, planning

patterns = [
    path("planning/approach/", planning.Approach.as_view(), name="planning_approach"),
    path("planning/diagnosis/", planning.Diagnosis.as_view(), name="planning_diagnosis"),
    path("planning/qa/", planning.Qa.as_view(), name="planning_qa"),
    path("planning/rig/", planning.Rig.as_view(), name="planning_rig"),
    path(
        "purchases/<int:purchase_id>/open-data/", licences.Datasets.as_view(), name="open_datasets"
    ),
    path("open-data/<int:dataset_id>/", licences.Dataset.as_view(), name="open_dataset"),
]
