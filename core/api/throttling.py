from typing import Any

from allauth.core.internal.ratelimit import cache_lock
from rest_framework.exceptions import Throttled
from rest_framework.request import Request
from rest_framework.throttling import UserRateThrottle

from core.auth import rate_limits


class PersonThrottle(UserRateThrottle):
    """Its refusal names the limit."""

    def allow_request(self, request: Request, view: Any) -> bool:
        # Without the lock, requests that come together overwrite each other's count.
        # allauth stops waiting for it after a second, which a busy server can exceed.
        is_locked = False
        while not is_locked:
            with cache_lock(self.get_cache_key(request, view)) as is_locked:
                if is_locked and super().allow_request(request, view):
                    return True
        limit = rate_limits.in_words(str(self.rate))
        raise Throttled(self.wait(), f"Too many requests: the limit is {limit}.")
