"""gunicorn's settings: `gunicorn --config python:tengate.serving.gunicorn`.

WEB_CONCURRENCY sets the number of processes.
"""

import logging
from datetime import timedelta
from typing import Any

from gunicorn.glogging import Logger


class DjangoLogger(Logger):
    """Sends gunicorn's lines through Django's handlers, which format and redact them."""

    access_log_enabled = True

    def setup(self, cfg: Any) -> None:
        self.cfg = cfg
        self.loglevel = logging.INFO
        self.error_log.propagate = self.access_log.propagate = True

    def access(self, resp: Any, req: Any, environ: dict[str, Any], took: timedelta) -> None:
        fields = {
            "method": environ.get("REQUEST_METHOD"),
            "path": environ.get("PATH_INFO"),
            "status": int(str(resp.status).split()[0]),
            "ms": round(took / timedelta(milliseconds=1)),
            "client": _client(environ),
        }
        # A health check that passes, every few seconds, would bury the rest.
        if (fields["path"], fields["status"]) != ("/healthz", 200):
            self.access_log.info("%(method)s %(path)s %(status)s", fields, extra={"fields": fields})


def _client(environ: dict[str, Any]) -> str:
    """The address that rate limits count."""
    from django.conf import settings

    forwarded = environ.get("HTTP_X_FORWARDED_FOR", "")
    if settings.PROXY_COUNT and forwarded:
        return forwarded.split(",")[-settings.PROXY_COUNT :][0].strip()
    return environ.get("REMOTE_ADDR", "")


wsgi_app = "tengate.wsgi:application"
# A wrong setting stops the server at once, and a process that dies is replaced at once.
preload_app = True
# With threads, a long upload or download holds no process and meets no time limit.
worker_class = "gthread"
threads = 4
logger_class = DjangoLogger
control_socket_disable = True
# Django's settings alone say which of a proxy's headers to believe.
forwarded_allow_ips = ""
