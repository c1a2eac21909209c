"""Brings older caches up to date. No other code asks a cache's age.

The first caches are named by the model's revision, and later ones by its fingerprint. Their entries
are the same.
"""

from linmap_core.encoders.cache import cache_file, content_key, open_cache
from linmap_core.encoders.encoder import Request
from linmap_core.encoders.loading import load_network


def adopt_cache(name: str, request: Request, pooling: str, precision: str) -> None:
    """Give `name` to a revision's cache of vectors with no prompt, unless that name is in use."""
    former = content_key(request.model.revision, pooling, request.markers, precision)

    def can_move() -> bool:
        return cache_file(former).exists() and not cache_file(name).exists()

    if not can_move():
        return
    load_network(request.model)  # Vectors from missing weights are random, and must not be served.
    with open_cache(former) as stored, open_cache(name):
        if can_move():  # Another run may have moved it while this one waited.
            stored.get("")  # This rolls back what a kill left open, or removes a damaged file.
            stored.close()
        if can_move():
            cache_file(former).replace(cache_file(name))
