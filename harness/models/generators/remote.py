"""What endpoints and commands share: a few requests at once, and bounded retries."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed

from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt

from harness.errors import HarnessError, RunError
from harness.models.generators.requests import Reply, Request
from harness.models.generators.settings import Remote

MAX_REPLY_BYTES = 1_000_000
MAX_PAUSE = 60


class TransientError(Exception):
    """A failure that another try may not meet. `pause` is how long the other side asked us to wait."""

    def __init__(self, message: str, *, pause: float = 0) -> None:
        super().__init__(message)
        self.pause = pause


def ask_each(
    ask: Callable[[Request], Reply], requests: Sequence[Request], limits: Remote, *, name: str
) -> Iterator[tuple[int, Reply]]:
    """After a failure nothing more is asked, but replies on their way are still handed over."""
    stopped = threading.Event()

    def pause(state: RetryCallState) -> float:
        asked = getattr(state.outcome and state.outcome.exception(), "pause", 0)
        return float(min(MAX_PAUSE, max(asked, limits.pause * 2 ** (state.attempt_number - 1))))

    def once(request: Request) -> Reply:
        if stopped.is_set():
            raise CancelledError
        return ask(request)

    def patiently(request: Request) -> Reply:
        retrying = Retrying(
            retry=retry_if_exception_type(TransientError),
            stop=stop_after_attempt(limits.tries),
            wait=pause,
            sleep=stopped.wait,  # type: ignore[arg-type]
            reraise=True,
        )
        try:
            return retrying(once, request)
        except TransientError as error:
            stopped.set()
            raise RunError(f"{name} failed {limits.tries} times; the last time it {error}.") from None
        except HarnessError:
            stopped.set()
            raise

    failure = None
    with ThreadPoolExecutor(limits.parallel) as pool:
        futures = {pool.submit(patiently, request): index for index, request in enumerate(requests)}
        try:
            for future in as_completed(futures):
                if (error := future.exception()) is None:
                    yield futures[future], future.result()
                elif not isinstance(error, CancelledError):
                    failure = failure or error
        finally:
            stopped.set()
    if failure:
        raise failure
