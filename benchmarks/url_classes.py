"""How fast URL classes are learnt and applied: `python -m benchmarks.url_classes --pages 100000`."""

import argparse
import random
import string
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from cala_core.model.page import Block, Link, Page, pack
from cala_core.patterns.classifier import Classifier
from cala_core.patterns.learning import learn_classes
from cala_core.site import Site

ORIGIN = "https://www.example.org"
ROUTES = (
    "/shop/{slug}_{id}/",
    "/shop/{slug}_{id}/reviews/{id}/",
    "/shop/category/{word}/{slug}/?sort=price&page={page}",
    "/news/{year}/{page}/{slug}.html",
    "/tag/{word}/",
    "/people/{slug}",
    "/wiki/{word}",
    "/wiki/Cat%C3%A9gorie:{word}",
    "/forum/{word}-{page}/topic/{slug}-{id}/?post={id}",
    *(f"/index.php?title={{slug}}&action={action}" for action in ("edit", "history", "info", "raw", "watch")),
    *(f"/{kind}/{{id}}" for kind in ("events", "jobs", "courses", "videos", "reports", "rooms")),
)


def generate_urls(count: int, seed: int) -> list[str]:
    rng = random.Random(seed)

    def word() -> str:
        return "".join(rng.choices(string.ascii_lowercase, k=7))

    def url(route: str) -> str:
        numbers = {"id": rng.randrange(10**6), "page": rng.randint(1, 12), "year": rng.randint(2015, 2025)}
        return ORIGIN + route.format(word=word(), slug=f"{word()}-{word()}-{word()}", **numbers)

    return [url(route) for route in rng.choices(ROUTES, k=count)]


def generate_site(size: int) -> Site:
    """Every page has the same menu of fifty links, and ten links of its own."""
    rng = random.Random(0)
    urls = [f"{ORIGIN}/", *dict.fromkeys(generate_urls(size - 1, seed=1))]

    def block(path: str, count: int) -> Block:
        return Block(path, pack([Link(url, "A page") for url in rng.choices(urls, k=count)]), (" li a",))

    menu = block("body nav ul.menu", 50)
    return Site([Page(url, blocks=(menu, block("body main ul.related", 10))) for url in urls], [()] * len(urls))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=10_000, help="of the site to learn from")
    parser.add_argument("--urls", type=int, default=1_000_000, help="to classify, none of them seen before")
    arguments = parser.parse_args()

    site = generate_site(arguments.pages)
    site.link_graph  # noqa: B018 (mining needs it too, so learning does not pay for it)
    started = time.process_time()
    classes = learn_classes(site)
    seconds = time.process_time() - started
    print(f"Learning: {len(classes.classes)} classes from {len(site.pages):,} pages in {seconds:.2f} s")

    urls, classify = generate_urls(arguments.urls, seed=2), Classifier(classes)
    started = time.process_time()
    known = sum(name is not None for name in map(classify, urls))
    print(
        f"Classifier: {len(urls) / (time.process_time() - started):,.0f} URLs/s, {known / len(urls):.1%} with a class"
    )

    with tempfile.TemporaryDirectory() as folder:
        (patterns := Path(folder, "patterns.json")).write_bytes(classes.to_json())
        command, lines = [sys.executable, "-m", "cala_cli", "classify", "--patterns", str(patterns)], "\n".join(urls)
        started = time.perf_counter()
        subprocess.run(command, input=lines.encode(), stdout=subprocess.DEVNULL, check=True)
        print(f"cala classify: {len(urls) / (time.perf_counter() - started):,.0f} URLs/s, as a whole process")


if __name__ == "__main__":
    main()
