"""Write `sample_logs/` afresh: `python -m benchmarks.sample_logs`."""

import gzip
from itertools import islice
from pathlib import Path

from benchmarks.visitors import Habits, caddy, combined, iis, visits
from cala_cli import example_site
from cala_core.extract.html import extract
from cala_core.site import assemble

HOST = "www.alderbay.example"
# One after the other, as if the site had changed its server twice.
FILES = (("1-apache.log.gz", combined, 16_000), ("2-caddy.log.gz", caddy, 7_000), ("3-iis.log", iis, 500))


def main() -> None:
    origin = f"https://{HOST}"
    site = assemble((extract(origin + path, body) for path, body in example_site.pages().items()), {}, f"{origin}/")
    habits = Habits(child_preference=7, taste=1.0, assets=0.1, seconds_apart=190, searching=0.08)
    requests = visits(example_site.true_tree(origin), site.link_graph, habits)
    folder = Path(__file__).parents[1] / "sample_logs"
    for name, write, lines in FILES:
        text = "".join(write(islice(requests, lines), HOST)).encode()
        (folder / name).write_bytes(gzip.compress(text, mtime=0) if name.endswith(".gz") else text)


if __name__ == "__main__":
    main()
