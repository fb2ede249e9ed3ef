from django.urls import include, path

from pilots.api import batches, deliveries, evidence

of_a_delivery = [
    path("", deliveries.OneDelivery.as_view(), name="delivery"),
    path("amendments/", deliveries.PlanAmendments.as_view(), name="plan_amendments"),
    path("batches/", batches.Batches.as_view(), name="batches"),
    path("evaluations/", evidence.Evaluations.as_view(), name="evaluations"),
    path("inspection/", deliveries.InspectionProgress.as_view(), name="inspection"),
    path(
        "inspection/cancellation/",
        deliveries.InspectionCancellation.as_view(),
        name="inspection_cancellation",
    ),
    path(
        "inspection/resumption/",
        deliveries.InspectionResumption.as_view(),
        name="inspection_resumption",
    ),
    path("label-audits/", evidence.LabelAudits.as_view(), name="label_audits"),
    path("loader-times/", evidence.LoaderTimes.as_view(), name="loader_times"),
    path("locations/", batches.Locations.as_view(), name="delivery_locations"),
    path("qa-sheets/", batches.QaSheets.as_view(), name="qa_sheets"),
    path("trials/", evidence.TrialSets.as_view(), name="trial_sets"),
    path("waivers/", evidence.Waivers.as_view(), name="waivers"),
]

urlpatterns = [
    path(
        "purchases/<int:purchase_id>/deliveries/",
        deliveries.Deliveries.as_view(),
        name="deliveries",
    ),
    path(
        "offers/<int:offer_id>/proposed-plan/",
        deliveries.ProposedPlan.as_view(),
        name="proposed_plan",
    ),
    path(
        "offers/<int:offer_id>/deliveries/",
        deliveries.OfferDeliveries.as_view(),
        name="offer_deliveries",
    ),
    path("deliveries/<int:delivery_id>/", include(of_a_delivery)),
    path("batches/<int:batch_id>/", batches.OneBatch.as_view(), name="batch"),
    path("batches/<int:batch_id>/content/", batches.BatchContent.as_view(), name="batch_content"),
    path("loader-times/<int:entry_id>/", evidence.OneLoaderTime.as_view(), name="loader_time"),
]
