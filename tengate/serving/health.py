"""What an operator should know is wrong. Anybody may read it, so it names no host or path."""

import logging
import shutil
from datetime import timedelta

import redis
from django.conf import settings
from django.core.files.storage import default_storage
from django.utils import timezone

from core.models import Job
from tengate.serving import liveness

logger = logging.getLogger(__name__)

LEAST_FREE_BYTES = 500_000_000


def problems() -> dict[str, str]:
    """By the part that is at fault. Raises if the database fails, without which nothing works."""
    found = {
        "workers": _workers(),
        "mail": _mail(),
        "scheduler": _scheduler(),
        "redis": _redis(),
        "files": _files(),
        "disk": _disk(),
    }
    return {part: problem for part, problem in found.items() if problem}


def _workers() -> str:
    unserved = [q for q in Job.Queue.values if _is_absent(q) or _is_stuck(q)]
    return f"No worker is taking {' or '.join(unserved)} jobs." if unserved else ""


def _is_absent(queue: str) -> bool:
    """Many installations have no machine for training runs, or switch it off between them."""
    return queue != Job.Queue.PROBE and not liveness.is_alive(queue)


def _is_stuck(queue: str) -> bool:
    since = timezone.now() - timedelta(seconds=settings.JOB_LOST_AFTER_SECONDS + 60)
    jobs = Job.objects.filter(queue=queue)
    waiting = jobs.filter(state=Job.State.QUEUED, error="", created_at__lt=since)
    return (
        waiting.exclude(retried_at__gte=since).exists()
        and not jobs.filter(heartbeat_at__gte=since).exists()
    )


def _mail() -> str:
    held = Job.objects.filter(state__in=Job.PENDING, task="core.send_mail").exclude(error="")
    return "Mail is waiting for the mail server." if held.exists() else ""


def _scheduler() -> str:
    return "" if liveness.is_alive(liveness.SCHEDULER) else "Scheduled tasks are not running."


def _redis() -> str:
    if not settings.REDIS_URL:
        return ""
    try:
        with redis.from_url(settings.REDIS_URL, socket_connect_timeout=1, socket_timeout=1) as it:
            it.ping()
    except redis.RedisError as error:
        logger.warning("Redis failed: %s", error)
        return "Redis cannot be reached, so jobs wait."
    return ""


def _files() -> str:
    try:
        # Unlike asking for one file, listing also fails when the bucket is missing.
        default_storage.listdir("healthz")
    except FileNotFoundError:
        pass
    except OSError as error:
        logger.warning("The file store failed: %s", error.__cause__ or error)
        return "Stored files cannot be read."
    return ""


def _disk() -> str:
    is_low = shutil.disk_usage(settings.DATA_DIR).free < LEAST_FREE_BYTES
    return "The data folder's disk is nearly full." if is_low else ""
