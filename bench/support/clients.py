"""Clients that keep asking, for as long as a benchmark or a test needs the load."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager


@contextmanager
def running_clients(client: Callable[[threading.Event], None], count: int) -> Iterator[None]:
    """Each of `count` threads runs `client`, which must return once its event is set. Its exceptions are raised."""
    over = threading.Event()
    with ThreadPoolExecutor(count) as pool:
        clients = [pool.submit(client, over) for _ in range(count)]
        try:
            yield
        finally:
            over.set()
        for each in clients:
            each.result()
