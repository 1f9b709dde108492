"""The `[logs]` table of `cala.toml`."""

from typing import Annotated

from msgspec import Meta, Struct


class LogSettings(Struct, frozen=True, forbid_unknown_fields=True):
    format: str | None = None  # Apache's or nginx's format string; recognised from the lines if absent
    hosts: tuple[str, ...] = ()  # the site's names in the log; inferred if absent
    site_search: tuple[str, ...] = ()  # how the URLs of the site's own result pages begin
    memory_mb: Annotated[int, Meta(ge=200)] = 500
    upload_limit_mb: Annotated[int, Meta(ge=1)] = 1000
    count_searches: bool = False
    compare_links: bool = False
