from django.urls import include, path

from scorecards.api import criteria, marks, ranking, reconciliation, rounds

of_purchase = [
    path("criteria/", criteria.Locked.as_view(), name="criteria"),
    path("criteria/draft/", criteria.Draft.as_view(), name="criteria_draft"),
    path("declarations/", rounds.Declarations.as_view(), name="declarations"),
    path("scoring-rounds/", rounds.Rounds.as_view(), name="scoring_rounds"),
    path("ranking/", ranking.Ranking.as_view(), name="ranking"),
    path("ranking/what-if/", ranking.WhatIf.as_view(), name="ranking_what_if"),
    path("ranking/workbook/", ranking.Export.as_view(), name="ranking_workbook"),
    path("shortlist/", ranking.Shortlist.as_view(), name="shortlist"),
]

of_round = [
    path("marks/", marks.OwnMarks.as_view(), name="marks"),
    path("submission/", marks.Submission.as_view(), name="marks_submission"),
    path("reminder/", rounds.Reminder.as_view(), name="round_reminder"),
    path("changes/", rounds.Changes.as_view(), name="round_changes"),
]

of_offer = [
    path("", reconciliation.Reconciliation.as_view(), name="reconciliation"),
    path("confirmation/", reconciliation.Confirmation.as_view(), name="marks_confirmation"),
    path("deadlock/", reconciliation.Deadlock.as_view(), name="deadlock"),
]

urlpatterns = [
    path("rubrics/", criteria.Library.as_view(), name="rubrics"),
    path("rubrics/import/", criteria.LibraryImport.as_view(), name="rubric_import"),
    path("rubrics/<slug:key>/yaml/", criteria.LibraryYaml.as_view(), name="rubric_yaml"),
    path("rubrics/<int:rubric_id>/", criteria.Saved.as_view(), name="rubric"),
    path("purchases/<int:purchase_id>/", include(of_purchase)),
    path("scoring-rounds/<int:round_id>/", include(of_round)),
    path(
        "round-changes/<int:change_id>/decision/",
        rounds.ChangeDecision.as_view(),
        name="round_change_decision",
    ),
    path("offers/<int:offer_id>/reconciliation/", include(of_offer)),
]
