"""Many writes to one cluster. Batches travel on threads while the caller prepares the next."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from msgspec import Struct, json

from indexer.elastic.connection import Connection, Json
from indexer.elastic.failures import ClusterError, Passing, cause, is_passing, retrying

_BATCH_BYTES = 5 << 20
_BATCH_ITEMS = 2000
_SENDERS = 2
_ANSWER = "errors,items.*._id,items.*.status,items.*.error"

_encode = json.Encoder().encode


class Rejection(Struct, frozen=True):
    id: str
    status: int
    reason: str


def operation(kind: str, target: Json, body: object) -> bytes:
    """It must be safe to repeat, so `target` always has an `_id`."""
    return b"%b\n%b\n" % (_encode({kind: target}), _encode(body))


def send(connection: Connection, path: str, operations: Iterable[bytes], **parameters: str) -> Iterator[Rejection]:
    """Yield the items that the cluster refuses for good. Raises `ClusterError` if it stays busy or out of reach."""
    with ThreadPoolExecutor(_SENDERS) as senders:
        travelling: deque[Future[list[Rejection]]] = deque()
        try:
            for batch in _batches(operations):
                travelling.append(senders.submit(_deliver, connection, path, batch, parameters))
                if len(travelling) > _SENDERS:
                    yield from travelling.popleft().result()
            while travelling:
                yield from travelling.popleft().result()
        finally:
            senders.shutdown(cancel_futures=True)


def _batches(operations: Iterable[bytes]) -> Iterator[list[bytes]]:
    batch: list[bytes] = []
    size = 0
    for item in operations:
        batch.append(item)
        size += len(item)
        if size >= _BATCH_BYTES or len(batch) == _BATCH_ITEMS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _deliver(connection: Connection, path: str, batch: list[bytes], parameters: dict[str, str]) -> list[Rejection]:
    rejections: list[Rejection] = []

    def attempt() -> None:
        """Leaves in `batch` what is still to be sent."""
        answer = connection.send_lines(path, b"".join(batch), filter_path=_ANSWER, **parameters)
        if not answer["errors"]:
            return
        outcomes = (outcome for item in answer["items"] for outcome in item.values())
        failed = [
            (item, Rejection(outcome["_id"], outcome["status"], cause(outcome["error"])))
            for item, outcome in zip(batch, outcomes, strict=True)
            if "error" in outcome
        ]
        rejections.extend(rejection for _, rejection in failed if not is_passing(rejection.status))
        if put_off := [(item, rejection) for item, rejection in failed if is_passing(rejection.status)]:
            batch[:] = (item for item, _ in put_off)
            first = put_off[0][1]
            raise Passing(f"The cluster at {connection.url} keeps answering {first.status} ({first.reason}).")

    try:
        retrying(attempt)
    except ClusterError as error:
        if error.status != 413 or len(batch) == 1:  # too large, as a proxy may find even a small batch
            raise
        for half in (batch[: len(batch) // 2], batch[len(batch) // 2 :]):
            rejections += _deliver(connection, path, half, parameters)
    return rejections
