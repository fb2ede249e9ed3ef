"""Databases of many purchases, for the benchmarks of pages and of load.

Ten purchases are built through the services and kept in .benchmarks/ for the day. A database of
any size is copies of their rows. It is SQLite, or PostgreSQL where DATABASE_URL names a server.
Importing this package sets Django up.
"""

import hashlib
import os
import shutil
from datetime import UTC, datetime
from pathlib import Path

import django

ROOT = Path(__file__).parents[2]
SERVER = os.environ.get("DATABASE_URL", "")


def _open_seed() -> None:
    """Set Django up, with the product's own settings, on the folder of the ten purchases."""
    migrations = b"".join(path.read_bytes() for path in sorted(ROOT.glob("*/migrations/0*.py")))
    name = f"{datetime.now(UTC):%F}-{hashlib.sha256(migrations).hexdigest()[:8]}"
    folder = ROOT / ".benchmarks" / name
    if not (folder / "scenes.json").exists():
        shutil.rmtree(folder.parent, ignore_errors=True)
    os.environ.pop("DATABASE_URL", None)
    os.environ["TENGATE_DATA_DIR"] = str(folder)
    os.environ["TENGATE_ALLOWED_HOSTS"] = "testserver"
    os.environ["TENGATE_VENDOR_LINK_RATE"] = "100000/m/key"
    os.environ["DJANGO_SETTINGS_MODULE"] = "tengate.settings"
    django.setup()


_open_seed()
