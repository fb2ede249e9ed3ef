import logging
import re

PRIVATE_LINK = re.compile(r"(/vendor/|/accounts/join/|/accounts/password/reset/key/)[^/\s]+")


class RedactingFormatter(logging.Formatter):
    """Django logs the path of a request that fails, and some paths are secrets."""

    def format(self, record: logging.LogRecord) -> str:
        return PRIVATE_LINK.sub(r"\1…", super().format(record))
