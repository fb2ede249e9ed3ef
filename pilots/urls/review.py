from django.urls import path

from pilots.views import review, review_setup

urlpatterns = [
    path("", review.overview, name="review"),
    path("abstain/", review_setup.abstain, name="review_abstain"),
    path("calibration/close/", review_setup.close_round, name="review_round_close"),
    path("draw/", review.draw, name="review_draw"),
    path("gold/", review_setup.gold, name="review_gold"),
    path("import/", review.import_audit, name="review_import"),
    path("options/", review_setup.options, name="review_options"),
    path("pre-labels/", review_setup.pre_labels, name="review_pre_labels"),
    path("quality/", review_setup.quality, name="review_quality"),
    path("queue/", review.queue, name="review_queue"),
    path("rubric/", review_setup.rubric, name="review_rubric"),
    path("ruling/", review.adjudicate, name="review_ruling"),
    path("sample.csv", review.export, name="review_export"),
]
