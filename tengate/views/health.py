import logging

from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_safe

from tengate.serving.health import problems

logger = logging.getLogger(__name__)


@login_not_required
@require_safe
def health(request: HttpRequest) -> HttpResponse:
    """Degraded is still 200: a load balancer must not take away pages that work."""
    try:
        found = problems()
    except Error as error:
        logger.warning("The database failed: %s", error)
        found = {"database": "The database cannot be read."}
        return JsonResponse({"status": "down", "problems": found}, status=503)
    return JsonResponse({"status": "degraded", "problems": found} if found else {"status": "ok"})
