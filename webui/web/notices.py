"""What the owner is told at the top of every page."""

from flask import g, request

from indexer.edits.applier import State
from indexer.edits.history import Row
from indexer.edits.relocation import Relocation
from webui.web.service import current


class Notices:
    def __init__(self) -> None:
        self.state: State = g.get("edits_state", "done")

    @property
    def saved(self) -> Row | None:
        """The row of the history that the last form added."""
        number = request.args.get("saved", type=int)
        rows = current().history.rows() if number else ()
        return next((row for row in rows if row.id == number and not isinstance(row.change, Relocation)), None)

    @property
    def faults(self) -> list[str]:
        return current().applier.faults

    @property
    def config_fault(self) -> str:
        return current().config_fault
