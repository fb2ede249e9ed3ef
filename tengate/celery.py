"""The Celery application: `celery -A tengate.celery worker`."""

import logging
import os

from celery import Celery
from celery.signals import setup_logging
from celery.utils.log import get_multiprocessing_logger
from django.conf import settings

from tengate.serving import liveness

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tengate.settings")

app = Celery("tengate")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
# The current app is per thread, and the web server has several.
app.set_default()
liveness.install(app)


@setup_logging.connect
def keep_djangos_logging(**signal_arguments: object) -> None:
    """With any receiver of this signal, Celery sets up no handlers or levels of its own."""
    # The pool's logger, which tells of a process that died, would pass Django's handlers by.
    if pool_logger := get_multiprocessing_logger():
        pool_logger.setLevel(logging.ERROR)
        pool_logger.propagate = True
    if settings.LOG_FORMAT == "json":
        # Logs go to standard error. Celery also writes remarks here, which would not be JSON.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
