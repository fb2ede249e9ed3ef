from django.urls import include, path

from pilots.views import checks, thumbnails

of_a_check = [
    path("", checks.report, name="dataset_check"),
    path("attach/", checks.attach, name="dataset_check_attach"),
    path("delete/", checks.delete, name="dataset_check_delete"),
    path("progress/", checks.progress, name="dataset_check_progress"),
    path("episodes/<int:index>/", checks.episode, name="checked_episode"),
    path("episodes/<int:index>/signals/", checks.signals, name="checked_episode_signals"),
    path(
        "episodes/<int:index>/thumbnail/",
        thumbnails.of_checked_episode,
        name="checked_episode_thumbnail",
    ),
    path("episodes/<int:index>/video/<int:number>/", checks.video, name="checked_episode_video"),
]

urlpatterns = [
    path("", checks.listing, name="dataset_checks"),
    path("<int:check_id>/", include(of_a_check)),
]
