"""Receiving uploads. A request is judged by its stated length, before any of it is read."""

from contextlib import suppress

from django.conf import settings
from django.core.files.uploadhandler import TemporaryFileUploadHandler
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from core.http import error_pages


def largest_request() -> int:
    """The files, and the rest of their form."""
    return settings.MAX_UPLOAD_BYTES + settings.MAX_BODY_BYTES


class UploadLimitMiddleware(MiddlewareMixin):
    """It comes before the CSRF check, which would write every file to disk to find its token."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        try:
            length = int(request.META.get("CONTENT_LENGTH", ""))
        except ValueError:
            # Django then reads nothing.
            return None
        return error_pages.too_large(request) if length > largest_request() else None


class TemporaryFileHandler(TemporaryFileUploadHandler):
    """Django keeps an upload that filled the disk until garbage is collected, if ever."""

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        try:
            super().receive_data_chunk(raw_data, start)
        except OSError:
            # Closing deletes it, after one more try to write what did not fit.
            with suppress(OSError):
                self.file.close()
            raise
