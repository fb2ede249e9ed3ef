import gc
from typing import Any

from django.apps import AppConfig
from django.db.models.signals import pre_save


class TengateConfig(AppConfig):
    name = "tengate"

    def ready(self) -> None:
        # Queries, templates and PDF layout make many short-lived objects. At the default of 700,
        # looking for cycles among them takes a good part of the time.
        gc.set_threshold(50_000, 20, 20)
        # Here and not in `__init__`, so that the offline commands start without Celery.
        import tengate.celery  # noqa: F401

        pre_save.connect(_outdate_summaries, sender="core.User")


def _outdate_summaries(**signal_arguments: Any) -> None:
    # Imported late: it brings in every app's rules.
    from tengate.dashboard import summaries

    summaries.outdate_for(**signal_arguments)
