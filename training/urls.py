from django.urls import include, path

from training.views import probes, runs, sets, withdrawals

of_a_set = [
    path("", sets.one_set, name="training_set"),
    path("again/", sets.repeat, name="training_set_repeat"),
    path("delete/", sets.delete, name="training_set_delete"),
    path("dataset.tar", sets.dataset, name="training_set_dataset"),
    path("manifest/<str:extension>/", sets.manifest, name="training_set_manifest"),
    path("card.md", sets.dataset_card, name="training_set_card"),
]
of_an_offer = [
    path("training-sets/", sets.set_list, name="training_sets"),
    path("training-sets/new/", sets.new_set, name="training_set_new"),
    path("consent-withdrawals/new/", withdrawals.new_withdrawal, name="consent_withdrawal_new"),
]
of_a_run = [
    path("", runs.one, name="training_run"),
    path("log/", runs.log, name="training_run_log"),
    path("stop/", runs.stop, name="training_run_stop"),
    path("files/<str:kind>/", runs.file, name="training_run_file"),
]
runs_of_a_delivery = [
    path("", runs.latest, name="training_runs"),
    path("new/", runs.start, name="training_run_start"),
    path("episodes/", runs.add_episodes, name="training_run_episodes"),
]

urlpatterns = [
    path("runners/", runs.runner_list, name="runners"),
    path("deliveries/<int:delivery_id>/training-runs/", include(runs_of_a_delivery)),
    path("training-runs/<int:run_id>/", include(of_a_run)),
    path("offers/<int:offer_id>/", include(of_an_offer)),
    path("training-sets/<int:set_id>/", include(of_a_set)),
    path(
        "consent-withdrawals/<int:withdrawal_id>/",
        withdrawals.one_withdrawal,
        name="consent_withdrawal",
    ),
    path("deliveries/<int:delivery_id>/probes/", probes.latest, name="probes"),
    path("deliveries/<int:delivery_id>/probes/new/", probes.start, name="probe_start"),
    path(
        "deliveries/<int:delivery_id>/probes/episodes/",
        probes.add_dataset,
        name="probe_dataset_add",
    ),
    path("probes/<int:probe_id>/", probes.one, name="probe"),
    path("purchases/<int:purchase_id>/probes/", probes.by_vendor, name="probes_by_vendor"),
]
