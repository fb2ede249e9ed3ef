from celery import current_app
from django.conf import settings
from django.db import connection


def keep_to_itself() -> None:
    """For a process that builds the demo."""
    # The vendors are invented, and so are their addresses.
    settings.MAIL_IS_SET_UP = False
    # It runs its own jobs, so no worker needs waking.
    current_app.conf.update(broker_write_url="memory://localhost/")
    if connection.vendor == "sqlite":
        # A demo need not outlive a power cut, and makes hundreds of commits.
        connection.cursor().execute("PRAGMA synchronous=OFF")
