from django.urls import include, path

from pilots.views import batches, deliveries, episodes, evidence, lots, plans, reports, stages

of_a_delivery = [
    path("", deliveries.delivery, name="delivery"),
    path("breakdown/", stages.breakdown, name="delivery_breakdown"),
    path("breakdown/counts/", stages.counts, name="stage_counts"),
    path("breakdown/counts/import/", stages.import_counts, name="stage_counts_import"),
    path("data/", batches.data, name="delivery_data"),
    path("data/sheet/", batches.sheet, name="delivery_sheet"),
    path("decision/", lots.decide, name="lot_decision"),
    path("episodes/", episodes.explorer, name="episodes"),
    path("inspection/", deliveries.progress, name="inspection"),
    path("inspection/cancel/", deliveries.cancel, name="inspection_cancel"),
    path("inspection/resume/", deliveries.resume, name="inspection_resume"),
    path("labels/import/", evidence.labels, name="labels_import"),
    path("loader/", evidence.loader, name="delivery_loader"),
    path("pipeline/", stages.pipeline, name="delivery_pipeline"),
    path("pipeline/<slug:key>/", stages.attest, name="pipeline_attest"),
    path("plan/", plans.plan, name="delivery_plan"),
    path("plan/amend/", plans.amend, name="plan_amend"),
    path("plan/joints/", plans.joints, name="delivery_joints"),
    path("report/", reports.report, name="delivery_report"),
    path("report/pdf/", reports.as_pdf, name="delivery_report_pdf"),
    path("report/sheet/", reports.as_sheet, name="delivery_report_sheet"),
    path("report/share/", reports.share, name="delivery_share"),
    path("trials/", evidence.trials, name="delivery_trials"),
    path("trials/import/", evidence.import_trials, name="trials_import"),
    path("waive/<slug:key>/", evidence.waive, name="delivery_waive"),
]

urlpatterns = [
    path("purchases/<int:purchase_id>/pilots/", deliveries.pilots, name="pilots"),
    path("offers/<int:offer_id>/pilots/plan/", plans.lock, {"kind": "pilot"}, name="pilot_plan"),
    path("offers/<int:offer_id>/samples/plan/", plans.lock, {"kind": "sample"}, name="sample_plan"),
    path("deliveries/<int:delivery_id>/", include(of_a_delivery)),
    path("deliveries/<int:delivery_id>/review/", include("pilots.review_urls")),
    path("purchases/<int:purchase_id>/lots/", lots.lots, name="lots"),
    path("offers/<int:offer_id>/lots/open/", lots.open_lot, name="lot_open"),
    path("offers/<int:offer_id>/contract/end/", lots.end_contract, name="contract_end"),
    path("episodes/<int:episode_id>/", episodes.episode, name="episode"),
    path("episodes/<int:episode_id>/signals/", episodes.signals, name="episode_signals"),
    path("episodes/<int:episode_id>/video/<int:number>/", episodes.video, name="episode_video"),
    path("batches/<int:batch_id>/discard/", batches.discard, name="batch_discard"),
    path("loader-times/<int:entry_id>/remove/", evidence.remove_loader_time, name="loader_remove"),
]
