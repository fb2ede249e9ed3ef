from django.urls import path

from procurement.views import purchases, rfp, team

patterns = [
    path("purchases/<int:purchase_id>/settings/", purchases.edit, name="purchase_settings"),
    path("purchases/<int:purchase_id>/cancel/", purchases.cancel, name="purchase_cancel"),
    path("purchases/<int:purchase_id>/team/", team.members, name="team"),
    path("purchases/<int:purchase_id>/team/<int:person_id>/", team.member, name="team_member"),
    path("purchases/<int:purchase_id>/vendors/add/", rfp.add_vendors, name="vendors_add"),
    path("jobs/<int:job_id>/", purchases.job, name="job"),
    path("jobs/<int:job_id>/retry/", purchases.retry_job, name="job_retry"),
]
