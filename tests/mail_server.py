"""A real SMTP server for tests."""

import asyncio

from aiosmtpd.controller import Controller


class SmtpServer(Controller):
    def stop(self, no_assert=False):
        # aiosmtpd stops its loop even while a connection is closing. The socket is then left to the
        # garbage collector, whose warning fails some later test.
        asyncio.run_coroutine_threadsafe(self._drop_connections(), self.loop).result()
        super().stop(no_assert)

    async def _drop_connections(self):
        for transport in list(self.loop._transports.values()):
            transport.abort()
        await asyncio.sleep(0)
