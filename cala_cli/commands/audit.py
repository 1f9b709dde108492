"""`cala audit`: what is amiss in a site's structure."""

from collections.abc import Iterator
from pathlib import Path

import click

from cala_cli.options import Formats, data_option, out_option
from cala_cli.output import encode_json, write_text
from cala_cli.terminal import plain
from cala_core.audit.findings import Audit, Finding
from cala_core.audit.wording import CHECKS, as_csv, describe
from indexer.audit import audit

_FORMATS = Formats({".txt": "text", ".json": "json", ".csv": "csv"}, "text")
_FINDINGS = 10  # of each kind, unless all are asked for
_PAGES = 3  # of each finding


@click.command("audit")
@data_option
@click.option("--site", metavar="KEY", help="Only this site, such as example.org/docs/.")
@_FORMATS.option
@click.option("--json", "as_json", is_flag=True, help="The same as --format json.")
@click.option("--verbose", is_flag=True, help="List every finding in the text, as JSON and CSV do.")
@out_option
def command(data: Path, site: str | None, form: str | None, as_json: bool, verbose: bool, out: Path | None) -> None:
    """Find broken links, orphans and other faults of structure.

    It also lists what recent runs changed. Nothing is fetched.
    """
    found = audit(data, site)
    match "json" if as_json else _FORMATS.choose(form, out):
        case "json":
            write_text(encode_json(found).decode() + "\n", out)
        case "csv":
            write_text(as_csv(found).decode(), out)
        case _:
            write_text("".join(f"{plain(line)}\n" for line in _text(found, verbose)), out)


def _text(found: Audit, verbose: bool) -> Iterator[str]:
    listed: dict[str, list[Finding]] = {name: getattr(found, name) for name in CHECKS}
    yield f"Audit of {', '.join(found.sites)}"
    yield from (f"  {CHECKS[name].heading:<32} {len(findings):>6,}" for name, findings in listed.items())
    yield from found.notes
    for name, findings in listed.items():
        if findings:
            yield from ("", f"{CHECKS[name].heading}. {CHECKS[name].advice}")
            for finding in findings if verbose else findings[:_FINDINGS]:
                yield from _lines(finding, None if verbose else _PAGES)
        if not verbose and len(findings) > _FINDINGS:
            yield f"  and {len(findings) - _FINDINGS:,} more; `cala audit --verbose` lists all"


def _lines(finding: Finding, limit: int | None) -> Iterator[str]:
    line = describe(finding)
    visits = "" if finding.visits is None else f"(visits: {finding.visits:,})"
    yield "  " + "  ".join(filter(None, dict.fromkeys([line.subject, line.url, visits])))
    if line.detail:
        yield f"    {line.detail}"
    yield from (f"      {page}" for page in line.pages[:limit])
    if more := len(line.pages) - len(line.pages[:limit]) + line.unlisted:
        yield f"      and {more:,} more"
