"""One process of `tengate serve`: `python -m tengate.serving.child ROLE [SOCKET]`."""

import logging
import os
import signal
import socket
import sys
import threading
import time
import warnings


def end_with_supervisor() -> None:
    """Even after the supervisor's `kill -9`, nothing stays behind."""
    lifeline = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def watch() -> None:
        os.read(lifeline, 1)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()


def web(descriptor: int) -> None:
    import waitress
    from waitress.channel import HTTPChannel

    from tengate.wsgi import application

    # isort: split
    # Models can be imported only now.
    from core import uploads
    from tengate.serving import spool

    # On SystemExit, waitress lets the requests in hand finish.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    HTTPChannel.parser_class = spool.Parser
    waitress.serve(
        application,
        sockets=[socket.socket(fileno=descriptor)],
        threads=8,
        ident="",
        # For a body that does not state its length.
        max_request_body_size=uploads.largest_request() + 1,
        # Nothing trusts these headers, but the demo must see them to know of a proxy.
        clear_untrusted_proxy_headers=False,
    )


def celery(role: str) -> None:
    from tengate.celery import app

    os.environ["CELERY_SKIP_CHECKS"] = "1"
    # `serve` warns of this once, in place of a paragraph from each worker.
    warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")
    if role == "scheduler":
        app.start(["--quiet", "beat"])
        return
    # Decoding uses every core. Two general workers keep mail moving while a PDF is drawn.
    concurrency = (os.cpu_count() or 1) if role == "inspection" else 2
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.start(["--quiet", "worker", "-Q", role, "-n", f"{role}@%h", "-c", str(concurrency), *alone])


if __name__ == "__main__":
    end_with_supervisor()
    if sys.argv[1] == "web":
        web(int(sys.argv[2]))
    else:
        # Somebody is waiting for the first page, so the web server gets the processor first.
        time.sleep(2)
        celery(sys.argv[1])
