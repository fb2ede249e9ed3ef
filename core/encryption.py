"""Encrypting the secrets that the database holds, under a key that is a file in the data folder.

It is not the secret key, which an operator may change at the cost of sessions alone.
"""

import base64
import hashlib
import hmac
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV
from django.conf import settings

from core.errors import DomainError
from core.key_files import read_or_create

KEY_NAME = "encryption-key"
PREFIX = "aes-siv:"


class WrongKey(DomainError):
    def __init__(self) -> None:
        super().__init__(
            "This was encrypted with another key than the server now has. "
            f"Whoever runs Tengate has to put keys/{KEY_NAME} back."
        )


def key_file() -> Path:
    return settings.DATA_DIR / "keys" / KEY_NAME


def encrypt(text: str) -> str:
    """Equal texts give equal results, so that a column can be searched and be unique."""
    if not text:
        return text
    encrypted = AESSIV(_key(b"encryption")).encrypt(text.encode(), None)
    return PREFIX + base64.urlsafe_b64encode(encrypted).decode()


def decrypt(stored: str) -> str:
    """What was never encrypted is returned as it is."""
    if not is_encrypted(stored):
        return stored
    try:
        encrypted = base64.urlsafe_b64decode(stored.removeprefix(PREFIX))
        return AESSIV(_key(b"encryption")).decrypt(encrypted, None).decode()
    except (InvalidTag, ValueError) as error:
        raise WrongKey from error


def is_encrypted(stored: str) -> bool:
    return stored.startswith(PREFIX)


def keyed_hash(content: bytes) -> str:
    """For content that could be guessed from a plain hash, such as a form with a password."""
    return hmac.new(_key(b"hashing"), content, hashlib.sha256).hexdigest()


def _key(purpose: bytes) -> bytes:
    # Read each time, since a restore replaces the file.
    return hmac.digest(read_or_create(key_file()).encode(), purpose, hashlib.sha512)
