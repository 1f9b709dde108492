"""What the views of one mounted blueprint share."""

from pathlib import Path

from flask import current_app
from msgspec import Struct, field

from cala_core.model.tree import Hierarchy
from indexer.config import Config
from indexer.edits.applier import EditApplier
from indexer.edits.history import History
from indexer.logs.search_counts import SearchCounts
from indexer.searcher import Searcher
from webui.settings import UiSettings
from webui.web.allowance import HourlyAllowance
from webui.web.session_store import SessionStore
from webui.web.words import Translations

MOST_REPORTS = 600  # from one client in an hour
REFRESH_INTERVAL = "CALA_REFRESH_INTERVAL"  # in Flask's config: the seconds between the runs that `cala serve` starts


class Service(Struct, frozen=True, kw_only=True):
    searcher: Searcher
    data: Path  # the workspace
    history: History  # of the edits
    applier: EditApplier
    config: Config
    config_fault: str = ""  # why the settings file, as it is now, is not in force
    settings: UiSettings
    translations: Translations
    stylesheet: Path | None
    counts: SearchCounts | None  # only if the owner asked for them
    reports: HourlyAllowance = field(default_factory=lambda: HourlyAllowance(MOST_REPORTS))  # of searches and clicks
    token: str | None  # without one, the owner's pages are off
    sessions: SessionStore | None  # if there is a token
    public: bool  # sites that were fetched with credentials are open to all
    visitor_menu: Hierarchy  # a node's key is a blueprint, its URL an endpoint
    owner_menu: Hierarchy


def current() -> Service:
    service: Service = current_app.extensions["cala"]
    return service
