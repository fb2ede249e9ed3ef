"""The cache that processes share through Redis, so that a rate limit counts across them all."""

import logging
import time
from collections.abc import Callable
from typing import Any

import redis
from django.core.cache.backends.locmem import LocMemCache
from django.core.cache.backends.redis import RedisCache

logger = logging.getLogger(__name__)

#: After a failure Redis is left alone for this long, so that not every request waits for it.
PAUSE_SECONDS = 5
_paused_until: dict[str, float] = {}


def _or_in_memory(name: str) -> Callable[..., Any]:
    def method(self: "SharedCache", *args: Any, **kwargs: Any) -> Any:
        if time.monotonic() >= _paused_until.get(self.address, 0):
            try:
                return getattr(RedisCache, name)(self, *args, **kwargs)
            except redis.RedisError as error:
                _paused_until[self.address] = time.monotonic() + PAUSE_SECONDS
                logger.warning("Redis failed, so this process counts limits alone: %s", error)
        return getattr(self.memory, name)(*args, **kwargs)

    return method


class SharedCache(RedisCache):
    """While Redis is down each process uses its own memory: limits loosen, but still hold."""

    def __init__(self, server: str, params: dict[str, Any]) -> None:
        timeouts = {"socket_connect_timeout": 1, "socket_timeout": 1}
        super().__init__(server, params | {"OPTIONS": timeouts})
        self.address = server
        self.memory = LocMemCache(server, params)

    add = _or_in_memory("add")
    clear = _or_in_memory("clear")
    delete = _or_in_memory("delete")
    delete_many = _or_in_memory("delete_many")
    get = _or_in_memory("get")
    get_many = _or_in_memory("get_many")
    has_key = _or_in_memory("has_key")
    incr = _or_in_memory("incr")
    set = _or_in_memory("set")
    set_many = _or_in_memory("set_many")
    touch = _or_in_memory("touch")
