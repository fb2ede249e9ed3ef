from django.urls import include, path

from training.api import probes, runs, sets, withdrawals

of_a_set = [
    path("", sets.OneTrainingSet.as_view(), name="training_set"),
    path("choice/", sets.GroupChoice.as_view(), name="training_set_choice"),
    path("repetitions/", sets.Repetition.as_view(), name="training_set_repetitions"),
    path("dataset.tar", sets.Dataset.as_view(), name="training_set_dataset"),
    path("manifest/<str:extension>/", sets.Manifest.as_view(), name="training_set_manifest"),
    path("card.md", sets.DatasetCard.as_view(), name="training_set_card"),
]
of_a_withdrawal = [
    path("", withdrawals.OneConsentWithdrawal.as_view(), name="consent_withdrawal"),
    path("lifting/", withdrawals.Lifting.as_view(), name="consent_withdrawal_lifting"),
]
of_an_offer = [
    path("training-sets/", sets.TrainingSets.as_view(), name="training_sets"),
    path(
        "consent-withdrawals/", withdrawals.ConsentWithdrawals.as_view(), name="consent_withdrawals"
    ),
]
of_a_run = [
    path("", runs.OneTrainingRun.as_view(), name="training_run"),
    path("stop/", runs.Stopping.as_view(), name="training_run_stop"),
    path("files/<str:kind>/", runs.TrainingRunFile.as_view(), name="training_run_file"),
]

urlpatterns = [
    path("runners/", runs.Runners.as_view(), name="runners"),
    path(
        "deliveries/<int:delivery_id>/training-runs/",
        runs.TrainingRuns.as_view(),
        name="training_runs",
    ),
    path("training-runs/<int:run_id>/", include(of_a_run)),
    path("offers/<int:offer_id>/", include(of_an_offer)),
    path("training-sets/<int:set_id>/", include(of_a_set)),
    path("consent-withdrawals/<int:withdrawal_id>/", include(of_a_withdrawal)),
    path("deliveries/<int:delivery_id>/probes/", probes.Probes.as_view(), name="probes"),
    path("probes/<int:probe_id>/", probes.OneProbe.as_view(), name="probe"),
    path(
        "purchases/<int:purchase_id>/probes/",
        probes.ProbesByVendor.as_view(),
        name="probes_by_vendor",
    ),
    path(
        "purchases/<int:purchase_id>/probe-datasets/",
        probes.ProbeDatasets.as_view(),
        name="probe_datasets",
    ),
]
