"""What an operator should know is wrong. Anybody may read it, so it names no host or path."""

import logging
import shutil
import time
from datetime import timedelta
from pathlib import Path

import redis
from django.conf import settings
from django.core.files.storage import default_storage
from django.utils import timezone

from core.models import Job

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


def note_scheduler() -> None:
    """A worker calls this on the scheduler's word, which shows that the whole round works."""
    _scheduler_file().touch()


def _scheduler_file() -> Path:
    return settings.DATA_DIR / "scheduler-seen"


def _patience() -> timedelta:
    return timedelta(seconds=settings.JOB_LOST_AFTER_SECONDS + 60)


def _workers() -> str:
    since = timezone.now() - _patience()
    waiting = Job.objects.filter(state=Job.State.QUEUED, error="", created_at__lt=since)
    idle = [
        queue
        for queue in sorted(set(waiting.values_list("queue", flat=True)))
        if not Job.objects.filter(queue=queue, heartbeat_at__gte=since).exists()
    ]
    return f"No worker is taking {' or '.join(idle)} jobs." if idle else ""


def _mail() -> str:
    held = Job.objects.filter(state__in=Job.PENDING, task="core.send_mail").exclude(error="")
    return "Mail is waiting for the mail server." if held.exists() else ""


def _scheduler() -> str:
    file = _scheduler_file()
    if file.exists() and time.time() - file.stat().st_mtime < _patience().total_seconds():
        return ""
    return "Scheduled tasks are not running."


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
