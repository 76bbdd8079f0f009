"""Long jobs announce their progress here. Nothing is shown unless a caller, such as the command line, listens."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Update = Callable[[float], None]
Listener = Callable[[str], AbstractContextManager[Update]]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def task(description: str) -> AbstractContextManager[Update]:
    """Open a piece of work. The context gives a function to call with the share that is done, from 0 to 1."""
    listener = _listener.get()
    return listener(description) if listener else nullcontext(lambda _share: None)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Send the tasks opened inside this context to `listener`."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
