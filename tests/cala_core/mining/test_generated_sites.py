import lxml.html
import pytest

from tests.cala_core.mining.generated_sites import HOME, generate
from tests.cala_core.mining.generated_sites.judging import faults, mined

SEEDS = range(64)


def test_mining_gives_back_most_of_the_trees_that_sites_were_rendered_from():
    """The weights were fitted on other seeds."""
    found = {seed: faults(site, mined(site)) for seed, site in zip(SEEDS, map(generate, SEEDS), strict=True)}
    inexact = [seed for seed, lines in found.items() if lines]
    misplaced = [seed for seed, lines in found.items() if any(line.startswith(("parent", "missing")) for line in lines)]
    assert len(misplaced) <= len(SEEDS) / 4, misplaced
    assert len(inexact) <= 0.4 * len(SEEDS), inexact


@pytest.mark.parametrize("seed", SEEDS[:16])
def test_a_visitor_can_reach_every_generated_page_and_meets_no_broken_link(seed):
    pages = generate(seed).pages
    reached, waiting = set(), {HOME}
    while waiting:
        reached.add(url := waiting.pop())
        links = lxml.html.fromstring(pages[url]).xpath("//a/@href")
        waiting |= {link for link in links if link.startswith(HOME)} - reached
    assert reached == set(pages)


def test_a_wrong_parent_and_a_wrong_order_are_faults():
    site, found = generate(0), generate(0).tree
    home = found.nodes[HOME]
    home.children = home.children[::-1]
    found.child_pages(home)[0].parent = None
    assert {"parent", "order"} <= {line.split()[0] for line in faults(site, found)}
