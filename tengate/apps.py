from django.apps import AppConfig


class TengateConfig(AppConfig):
    name = "tengate"

    def ready(self) -> None:
        # Here and not in `__init__`, so that the offline commands start without Celery.
        import tengate.celery  # noqa: F401
