from contextlib import suppress

from django.core.files.uploadhandler import TemporaryFileUploadHandler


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
