"""The product's settings, on a throwaway data folder. DATABASE_URL chooses the database."""

import atexit
import os
import shutil
import tempfile

os.environ["TENGATE_DATA_DIR"] = _folder = tempfile.mkdtemp(prefix="tengate-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)

from tengate.settings import *  # noqa: E402, F403
from tengate.settings import DATA_DIR, DATABASES  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, as in use: threads then have connections and locks of their own.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"

# In-process tests run jobs with the `run_jobs` fixture; tests/system has the real brokers.
CELERY_BROKER_URL = "memory://"
# Test processes share one Redis, and each clears the cache.
CACHES = {"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# A heartbeat has its own connection, which would wait on the test's open transaction.
JOB_HEARTBEAT_SECONDS = 600
# Otherwise each test client scans every static file as it starts.
WHITENOISE_AUTOREFRESH = True
