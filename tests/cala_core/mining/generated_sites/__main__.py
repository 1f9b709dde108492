from collections import Counter
from pathlib import Path
from urllib.parse import quote

import click

from . import HOME, generate
from .judging import faults, mined, write_labelled


@click.command()
@click.argument("first", type=int)
@click.argument("last", type=int, required=False)
@click.option("--out", type=click.Path(path_type=Path), help="Write the pages to this folder.")
@click.option("--labelled", type=click.Path(path_type=Path), help="Write workspaces with labels, to fit weights on.")
def main(first, last, out, labelled):
    """Show what mining gets wrong on the sites of seeds FIRST to LAST."""
    seeds, failing = range(first, (last or first) + 1), Counter()
    for seed in seeds:
        site = generate(seed)
        if out:
            (out / str(seed)).mkdir(parents=True, exist_ok=True)
            for url, html in site.pages.items():
                (out / str(seed) / f"{quote(url.removeprefix(HOME), safe='') or 'index'}.html").write_bytes(html)
        if labelled:
            write_labelled(site, labelled / f"generated-{seed}")
        elif lines := faults(site, mined(site)):
            failing.update({"any", *(line.split()[0] for line in lines)})
            click.echo(f"\nseed {seed}, {len(site.pages)} pages, {len(lines)} faults; {site.description}")
            click.echo("\n".join(f"  {line.replace(HOME, '/')}" for line in lines[: 4 if last else None]))
    click.echo(f"\nOf {len(seeds)} sites, these have faults: {dict(failing)}")


if __name__ == "__main__":
    main()
