"""What became of the lines of all the logs that a study has read."""

from collections import Counter
from typing import TypeVar

from msgspec import Struct

from cala_core.study.report import FileRead, SkippedLine
from indexer.logs.hosts import Hosts
from indexer.logs.tally import SKIPPED_SHOWN, Tally

T = TypeVar("T")

_REASONS = {"asset": "assets", "redirect": "redirects", "error": "errors", "method": "other_methods"}
_RARER_REASONS = {"prefetch": "prefetches", "event": "other_events", "anonymous": "without_visitor"}
_HOSTS_KEPT = 1000  # a client can send any name


class Intake(Struct):
    lines: int = 0
    skipped: int = 0
    left_out: dict[str, int] = {}
    bots: dict[str, int] = {}
    hosts: list[str] = []
    other_hosts: dict[str, int] = {}
    files: list[FileRead] = []
    skipped_lines: list[SkippedLine] = []
    notes: list[str] = []
    has_referrers: bool = False
    has_inner_referrer: bool = False
    cuts_visits: bool = False  # some logs could not be joined to those before

    def add(self, tally: Tally, bots: dict[str, int], hosts: Hosts, page_views: int, notes: list[str]) -> None:
        fates, by_bots, to_others = tally.fates, sum(bots.values()), sum(hosts.others.values())
        self.lines += fates.total()
        self.skipped += fates["skipped"]
        for fate, reason in _REASONS.items():
            self.leave_out(reason, fates[fate], always=True)
        self.leave_out("assets", fates["page"] - by_bots - to_others - page_views)
        self.leave_out("bots", by_bots, always=True)
        self.leave_out("other_hosts", to_others, always=True)
        for fate, reason in _RARER_REASONS.items():
            self.leave_out(reason, fates[fate])
        self.bots = _busiest(self.bots, bots)
        self.other_hosts = _busiest(self.other_hosts, hosts.others, _HOSTS_KEPT)
        self.hosts = _both(self.hosts, hosts.own)
        self.notes = _both(self.notes, notes)
        self.files += tally.files
        self.skipped_lines = [*self.skipped_lines, *tally.skipped_lines][:SKIPPED_SHOWN]

    def leave_out(self, reason: str, requests: int, always: bool = False) -> None:
        """A rare reason is listed only once it has been met."""
        if requests or always:
            self.left_out[reason] = self.left_out.get(reason, 0) + requests


def _busiest(one: dict[str, int], other: dict[str, int], most: int | None = None) -> dict[str, int]:
    return dict(sorted((Counter(one) + Counter(other)).items(), key=lambda item: (-item[1], item[0]))[:most])


def _both(one: list[T], other: list[T]) -> list[T]:
    return list(dict.fromkeys([*one, *other]))
