from django.http import HttpResponseBase
from django.views.decorators.http import require_safe

from core.http.requests import Request
from pilots import access
from pilots.exports import acceptance_files


@require_safe
def download(request: Request, delivery_id: int) -> HttpResponseBase:
    return acceptance_files.download(access.delivery(request.user, delivery_id))
