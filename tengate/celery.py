"""The Celery application: `celery -A tengate.celery worker`."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tengate.settings")

app = Celery("tengate")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
# The current app is per thread, and the web server has several.
app.set_default()
