from django.urls import path

from procurement.api import purchases, several

patterns = [
    path("purchases/<int:purchase_id>/", purchases.OnePurchase.as_view(), name="purchase"),
    path("purchases/<int:purchase_id>/activity/", purchases.Activity.as_view(), name="activity"),
    path(
        "purchases/<int:purchase_id>/cancellation/",
        purchases.Cancellation.as_view(),
        name="cancellation",
    ),
    path(
        "purchases/<int:purchase_id>/amendments/", purchases.Amendments.as_view(), name="amendments"
    ),
    path("purchases/<int:purchase_id>/team/", purchases.Team.as_view(), name="team"),
    path(
        "purchases/<int:purchase_id>/team/<int:person_id>/",
        purchases.Member.as_view(),
        name="team_member",
    ),
    path("purchases/<int:purchase_id>/vendors/", several.VendorList.as_view(), name="vendors_add"),
    path(
        "purchases/<int:purchase_id>/gates/passes/",
        several.PurchasePasses.as_view(),
        name="gates_pass",
    ),
    path("jobs/<int:job_id>/", purchases.OneJob.as_view(), name="job"),
    path("jobs/<int:job_id>/retry/", purchases.JobRetry.as_view(), name="job_retry"),
]
