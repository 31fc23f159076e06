"""Undoes a request's Content-Encoding."""

import sys
import zlib
from collections.abc import Callable

import brotli

from arena_gateway.conversation import ApiError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_GZIP_OR_ZLIB = 47
# Each takes the bytes, and about how many it may give at most.
_DECODERS: dict[str, Callable[[bytes, int], bytes]] = {
    "identity": lambda data, _: data,
    "gzip": lambda data, most: zlib.decompressobj(_GZIP_OR_ZLIB).decompress(data, most),
    "deflate": lambda data, most: zlib.decompressobj(_GZIP_OR_ZLIB).decompress(data, most),
    "br": lambda data, most: brotli.Decompressor().process(data, output_buffer_limit=most),
    "zstd": lambda data, most: zstd.ZstdDecompressor().decompress(data, most),
}


def decompress(body: bytes, encoding: str, most: int) -> bytes:
    if (decoder := _DECODERS.get(encoding.strip().lower())) is None:
        raise ApiError(f"The Content-Encoding must be one of: {', '.join(_DECODERS)}.", status=415)
    try:
        return decoder(body, most)
    except (zlib.error, brotli.error, zstd.ZstdError):
        raise ApiError(f"The body of the request is not valid {encoding}.") from None
