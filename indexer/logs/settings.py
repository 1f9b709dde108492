"""The `[logs]` table of `cala.toml`."""

from typing import Annotated, Literal

from msgspec import Meta, Struct


class LogSettings(Struct, frozen=True, forbid_unknown_fields=True):
    format: str | None = None  # Apache's or nginx's format string; recognised from the lines if absent
    hosts: tuple[str, ...] = ()  # the site's names in the log; inferred if absent
    site_search: tuple[str, ...] = ()  # how the URLs of the site's own result pages begin
    search_parameter: str | None = None  # the one that holds a search's terms, where it has none of the usual names
    time_zone: str | None = None  # of the days, and of a table's times that name none; UTC if absent
    date_order: Literal["dmy", "mdy"] | None = None  # for a table whose dates could be either
    memory_mb: Annotated[int, Meta(ge=200)] = 500
    upload_limit_mb: Annotated[int, Meta(ge=1)] = 1000
    count_searches: bool = False
    compare_links: bool = False
