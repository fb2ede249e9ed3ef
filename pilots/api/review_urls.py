from django.urls import path

from pilots.api import review, review_setup

urlpatterns = [
    path("", review.Review.as_view(), name="review"),
    path("audits/", review.Audits.as_view(), name="review_audits"),
    path("calibration/", review_setup.CalibrationRounds.as_view(), name="review_rounds"),
    path(
        "calibration/closing/",
        review_setup.CalibrationClosing.as_view(),
        name="review_round_closing",
    ),
    path("disputes/", review.Disputes.as_view(), name="review_disputes"),
    path("draws/", review.Draws.as_view(), name="review_draws"),
    path("gold/", review_setup.Gold.as_view(), name="review_gold"),
    path("pre-labels/", review_setup.PreLabels.as_view(), name="review_pre_labels"),
    path("quality/", review_setup.Quality.as_view(), name="review_quality"),
    path("queue/", review.Queue.as_view(), name="review_queue"),
    path("rubrics/", review_setup.Rubrics.as_view(), name="review_rubrics"),
    path("sample/", review.SampleSheet.as_view(), name="review_sample"),
    path("settled/", review.SettledItems.as_view(), name="review_settled"),
]
