from core.models.audit import AppendOnlyModel, Chain, Entry
from core.models.files import StoredFile
from core.models.idempotency import KeyedRequest
from core.models.jobs import Job
from core.models.notices import Mention, Notice
from core.models.people import AccessLink, ApiToken, User

__all__ = [
    "AccessLink",
    "ApiToken",
    "AppendOnlyModel",
    "Chain",
    "Entry",
    "Job",
    "KeyedRequest",
    "Mention",
    "Notice",
    "StoredFile",
    "User",
]
