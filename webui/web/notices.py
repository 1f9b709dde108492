"""What the owner is told at the top of every page."""

from flask import request

from indexer.edits.history import Row
from webui.web.service import current


class Notices:
    """Each is worked out only if a template asks for it."""

    @property
    def saved(self) -> Row | None:
        """The row of the history that the last form added."""
        number = request.args.get("saved", type=int)
        return next((row for row in current().history.rows() if row.id == number), None) if number else None

    @property
    def config_fault(self) -> str:
        return current().config_fault
