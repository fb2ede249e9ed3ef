from typing import Any

from django.db import models

from core import encryption


class EncryptedField(models.CharField):
    """Plain in Python and encrypted in the database. Only `exact` and `in` can look it up.

    A value under another key is read and saved again as it is stored, so that its row stays usable
    and the right key still opens it.
    """

    def from_db_value(self, value: str | None, *context: object) -> str | None:
        try:
            return value and encryption.decrypt(value)
        except encryption.WrongKey:
            return value

    def get_prep_value(self, value: Any) -> Any:
        # Whatever is looked up is encrypted, so the stored text itself finds nothing.
        text = super().get_prep_value(value)
        return text and encryption.encrypt(text)

    def get_db_prep_save(self, value: Any, connection: Any) -> Any:
        if isinstance(value, str) and encryption.is_encrypted(value):
            return value
        return super().get_db_prep_save(value, connection)
