"""Sessions that a copy of the database can neither resume nor read.

A lead's session shows vendors' links. A session can also hold a kept form, an invitation's token or
a second factor that is being set up.
"""

from typing import Any

from django.contrib.sessions.backends import db
from django.utils import timezone

from core import canonical, encryption


def stored_key(session_key: str) -> str:
    """Cut to the width of Django's column."""
    return canonical.hash_text(session_key)[:40]


class SessionStore(db.SessionStore):
    def encode(self, session_dict: dict[str, Any]) -> str:
        return encryption.encrypt(super().encode(session_dict))

    def decode(self, session_data: Any) -> dict[str, Any]:
        try:
            return super().decode(encryption.decrypt(session_data))
        except encryption.WrongKey:
            return {}

    def load(self) -> dict[str, Any]:
        live = self.model.objects.filter(expire_date__gt=timezone.now())
        if row := live.filter(pk=stored_key(self.session_key or "")).first():
            return self.decode(row.session_data)
        self._session_key = None
        return {}

    def exists(self, session_key: str) -> bool:
        return super().exists(stored_key(session_key))

    def create_model_instance(self, data: dict[str, Any]) -> Any:
        row = super().create_model_instance(data)
        row.session_key = stored_key(row.session_key)
        return row

    def delete(self, session_key: str | None = None) -> None:
        if key := session_key or self.session_key:
            super().delete(stored_key(key))
