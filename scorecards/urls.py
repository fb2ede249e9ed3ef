from django.urls import include, path

from scorecards.views import criteria, library, marks, ranking, reconciliation, rounds

of_purchase = [
    path("criteria/", criteria.show, name="criteria"),
    path("criteria/edit/", criteria.edit, name="criteria_edit"),
    path("criteria/lock/", criteria.lock, name="criteria_lock"),
    path("criteria/save-rubric/", library.save, name="rubric_save"),
    path("scoring/", rounds.scoring, name="scoring"),
    path("scoring/declare/", rounds.declare, name="declare"),
    path("scoring/start/", rounds.start, name="round_start"),
    path("ranking/", ranking.show, name="ranking"),
    path("ranking/what-if/", ranking.what_if, name="ranking_what_if"),
    path("ranking/export/", ranking.export, name="ranking_export"),
]

of_round = [
    path("marks/", marks.resume, name="marks"),
    path("offers/<int:offer_id>/", marks.by_offer, name="marks_by_offer"),
    path("criteria/<slug:key>/", marks.by_criterion, name="marks_by_criterion"),
    path("submit/", marks.submit, name="marks_submit"),
    path("remind/", rounds.remind, name="round_remind"),
    path("drop/", rounds.drop, name="round_drop"),
    path("replace/", rounds.replace, name="round_replace"),
]

of_change = [
    path("", rounds.change, name="round_change"),
    path("confirm/", rounds.decide, {"confirm": True}, name="round_change_confirm"),
    path("decline/", rounds.decide, {"confirm": False}, name="round_change_decline"),
]

urlpatterns = [
    path("library/rubrics/", library.listing, name="rubrics"),
    path("library/rubrics/<slug:key>/", library.show, name="rubric"),
    path("library/rubrics/<slug:key>/file/", library.download, name="rubric_download"),
    path("library/rubrics/<int:rubric_id>/remove/", library.remove, name="rubric_remove"),
    path("purchases/<int:purchase_id>/", include(of_purchase)),
    path("scoring-rounds/<int:round_id>/", include(of_round)),
    path("round-changes/<int:change_id>/", include(of_change)),
    path("offers/<int:offer_id>/marks/", reconciliation.reconcile, name="reconcile"),
    path("offers/<int:offer_id>/marks/deadlock/", reconciliation.deadlock, name="deadlock"),
]
