from django.http import HttpResponseBase
from rest_framework.request import Request

from core.api.base import Download
from pilots import access
from pilots.exports import acceptance_files


class AcceptanceFile(Download):
    def get(self, request: Request, delivery_id: int) -> HttpResponseBase:
        """Download the file with which the vendor runs `tengate inspect --spec`."""
        return acceptance_files.download(access.delivery(self.actor, delivery_id))
