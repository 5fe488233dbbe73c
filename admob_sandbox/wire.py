"""What happens to a reply on its way out: Google's compression, and the pace at which its bytes are sent."""

import time
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace

from admob_sandbox.messages import Reply, Request

GZIP = {"Content-Encoding": "gzip"}
GZIP_FORMAT = 16 + zlib.MAX_WBITS


def compressed(reply: Reply, request: Request) -> Reply:
    """The reply in gzip, if the request asks for that and the reply's own headers don't fix its form."""
    has_form = {"content-encoding", "content-length"} & {name.lower() for name in reply.headers}
    if has_form or not request.asks_for_gzip:
        return reply
    chunks = gzip_chunks(reply.chunks, zlib.Z_BEST_SPEED, has_end=reply.ending == "complete")
    return replace(reply, chunks=chunks, headers={**reply.headers, **GZIP})


def gzip_chunks(chunks: Iterable[bytes], level: int, has_end: bool = True) -> Iterator[bytes]:
    """Each chunk can be unpacked as soon as it arrives."""
    compressor = zlib.compressobj(level, wbits=GZIP_FORMAT)
    for chunk in chunks:
        yield compressor.compress(chunk) + compressor.flush(zlib.Z_SYNC_FLUSH)
    if has_end:
        yield compressor.flush()


def metered(reply: Reply, request: Request, bytes_per_second: float | None) -> Reply:
    """The reply with its bytes counted in the request, and sent no faster than this."""

    def chunks() -> Iterator[bytes]:
        began = time.monotonic()
        for chunk in reply.chunks:
            request.bytes_sent += len(chunk)
            if bytes_per_second:
                time.sleep(max(0, began + request.bytes_sent / bytes_per_second - time.monotonic()))
            yield chunk

    return replace(reply, chunks=chunks())
