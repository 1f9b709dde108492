"""What the owner is told at the top of every page."""

from flask import g, request

from indexer.edits.applier import State
from indexer.edits.history import Row
from webui.web.service import current


class Notices:
    def __init__(self) -> None:
        self.state: State = g.get("edits_state", "done")

    @property
    def saved(self) -> Row | None:
        """The row of the history that the last form added."""
        number = request.args.get("saved", type=int)
        return next((row for row in current().history.rows() if row.id == number), None) if number else None

    @property
    def faults(self) -> list[str]:
        return current().applier.faults

    @property
    def config_fault(self) -> str:
        return current().config_fault
