"""waitress writes a large request to a temporary file before Django sees it.

If the disk is full it hangs up, which the sender takes for a broken connection. With this parser
it hears the request out, and reading the body fails in Django, which can say why. A
request over the limit is not written at all.
"""

import io
from contextlib import suppress
from typing import Any

from waitress.buffers import OverflowableBuffer
from waitress.parser import HTTPRequestParser

from core import outages
from core.http import uploads


class Parser(HTTPRequestParser):
    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.content_length > uploads.largest_request():
            # Django refuses it by its stated length, so none of it is waited for.
            self.body_rcv, self.content_length, self.expect_continue = None, 0, False
            self.headers = {**self.headers, "CONNECTION": "close"}
        if self.body_rcv is not None:
            self.body_rcv.buf = Spool(self.adj.inbuf_overflow)


class Spool(OverflowableBuffer):
    is_lost = False

    def append(self, s: bytes) -> None:
        if self.is_lost:
            return
        try:
            super().append(s)
        except OSError as error:
            if not outages.is_full_disk(error):
                raise
            self.is_lost = True
            self.close()

    def getfile(self) -> Any:
        return LostBody() if self.is_lost else super().getfile()

    def close(self) -> None:
        # Closing tries once more to write what did not fit.
        with suppress(OSError):
            super().close()


class LostBody(io.RawIOBase):
    def readinto(self, buffer: Any) -> int:
        raise outages.DiskFull("There is no room for temporary files")
