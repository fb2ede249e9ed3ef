"""A web process of `tengate serve`.

It is waitress, which reads each request whole before a thread takes it. With no proxy in front,
slow senders would hold all of gunicorn's threads.
"""

import logging
import resource
import signal
import socket
import sys

import waitress
from waitress.channel import HTTPChannel

from core import uploads
from tengate.serving import spool
from tengate.wsgi import application

#: A browser keeps up to six open.
CONNECTIONS = 2000


def run(listener: socket.socket, threads: int) -> None:
    # On SystemExit, waitress lets the requests in hand finish.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    HTTPChannel.parser_class = spool.Parser
    waitress.serve(
        application,
        sockets=[listener],
        threads=threads,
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
