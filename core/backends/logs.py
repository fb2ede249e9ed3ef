"""Log lines, as text or JSON, without the secrets that some paths and errors carry."""

import json
import logging
import re
from datetime import UTC, datetime

SECRETS = [
    re.compile(pattern, re.IGNORECASE | re.ASCII)
    for pattern in (
        r"(/vendor/|/accounts/join/|/accounts/password/reset/key/)[^/\s]+",
        # A query may hold a sign-on code, or a private link to go on to.
        r"(/[^\s/?]*\?)[^\s\"']+",
        r"(://[^\s/:@]*:)[^\s/]+(?=@)",
        # The form of every link's token and API token, wherever it stands.
        r"(?<![\w-])(tg_|)[\w-]{43}(?![\w-])",
    )
]


def redact(text: str) -> str:
    for secret in SECRETS:
        text = secret.sub(r"\1…", text)
    return text


class RedactingFormatter(logging.Formatter):
    """Django logs the path of a request that fails, and some paths are secrets."""

    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record))


class JsonFormatter(logging.Formatter):
    """One object a line. `extra={"fields": {...}}` adds keys to it."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "process": record.process,
            "message": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        safe = {key: redact(it) if isinstance(it, str) else it for key, it in line.items()}
        return json.dumps(safe, default=lambda other: redact(str(other)))
