"""A web process of `tengate serve`.

It is waitress, which reads each request whole before a thread takes it. With no proxy in front,
slow senders would hold all of gunicorn's threads.
"""

import resource
import signal
import socket
import sys
from typing import Any

import waitress
from django.core.handlers.wsgi import WSGIHandler
from waitress.channel import HTTPChannel
from waitress.task import ThreadedTaskDispatcher

from core.http import uploads
from tengate.serving import spool

#: A browser keeps up to six open.
CONNECTIONS = 2000


class HealthFirst(ThreadedTaskDispatcher):
    """A monitor would take a long queue of pages for a dead server."""

    def add_task(self, task: Any) -> None:
        with self.lock:
            is_health = getattr(task.requests[0], "path", "") == "/healthz"
            (self.queue.appendleft if is_health else self.queue.append)(task)
            self.queue_cv.notify()


def run(application: WSGIHandler, listener: socket.socket, threads: int) -> None:
    # On SystemExit, waitress lets the requests in hand finish.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    dispatcher = HealthFirst()
    dispatcher.set_thread_count(threads)
    HTTPChannel.parser_class = spool.Parser
    waitress.serve(
        application,
        sockets=[listener],
        _dispatcher=dispatcher,
        connection_limit=_raise_file_limit(2 * CONNECTIONS) // 2,
        # `select` fails past 1,024 open files.
        asyncore_use_poll=True,
        ident="",
        # For a body that does not state its length.
        max_request_body_size=uploads.largest_request() + 1,
        # Nothing trusts these headers, but the demo must see them to know of a proxy.
        clear_untrusted_proxy_headers=False,
    )


def _raise_file_limit(wanted: int) -> int:
    """Returns how many of those it may open."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = min(wanted, hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, allowed), hard))
    return allowed
