"""Applies a server's edits in the background, and knows how far it has got."""

import logging
import threading
import time
from pathlib import Path
from typing import Literal

from cala_core.errors import CalaError
from indexer.backends import Backend
from indexer.backends.elastic import ClusterBackend
from indexer.config import Config
from indexer.workspace.database import Busy

State = Literal["done", "applying", "mining", "waiting"]

_SETTLING = 1  # seconds: a file that was read half written must not be published


class EditApplier:
    """Each of a server's processes has one. What is due follows from the workspace, so a kill loses nothing."""

    def __init__(self, data: Path, config: Config, served: Backend) -> None:
        self.state: State = "done"
        self.faults: list[str] = []  # of the last attempt
        self._data = data
        self._clusters = {served.address: served} if isinstance(served, ClusterBackend) else {}
        self._applied_config, self._retries = config, 0
        self._asked = 0, config, 0  # rows of the history, settings, and retries
        self._changed = threading.Condition()

    def catch_up(self, rows: int, config: Config, *, retry: bool = False) -> None:
        """Returns at once. Nothing is done unless the history has grown or the settings are new since the last call."""
        with self._changed:
            asked = rows, config, self._asked[2] + retry
            if asked != self._asked:
                self._asked = asked
                if self.state == "done":
                    self.state = "applying"
                    threading.Thread(target=self._work, daemon=True).start()

    def wait(self, seconds: float) -> None:
        """Until all is applied, but no longer than that."""
        with self._changed:
            self._changed.wait_for(lambda: self.state == "done", seconds)

    def _work(self) -> None:
        while True:
            asked = self._asked
            try:
                self.faults = self._apply(*asked[1:])
            except Busy:
                self.state = "waiting"
                continue
            except Exception as error:
                logging.getLogger(__name__).error("%s", error, exc_info=not isinstance(error, CalaError))
                self.faults = [str(error) if isinstance(error, CalaError) else f"cala itself failed ({error!r})."]
            with self._changed:
                if asked is self._asked:
                    self.state = "done"
                    self._changed.notify_all()
                    return

    def _apply(self, config: Config, retries: int) -> list[str]:
        """A mistake in new settings does not hold up the edits."""
        if config is self._applied_config:
            return self._publish(config, retries)
        time.sleep(_SETTLING)
        try:
            return self._publish(config.latest(), retries)
        except Busy:
            raise
        except CalaError as error:
            return [*self._publish(self._applied_config, retries), str(error)]

    def _publish(self, config: Config, retries: int) -> list[str]:
        from indexer.pipeline.amending import apply_edits  # a server that only searches needs no miner

        def on_mining() -> None:
            self.state = "mining"

        earlier = self._applied_config if config is not self._applied_config else None
        resend = retries != self._retries
        faults = apply_edits(self._data, config, earlier, self._clusters, resend=resend, on_mining=on_mining)
        self._applied_config, self._retries = config, retries
        return faults
