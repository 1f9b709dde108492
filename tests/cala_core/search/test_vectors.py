import numpy as np
import pytest

from cala_core.search.semantic.vectors import VectorScan


@pytest.mark.parametrize("pages", [0, 7, 300, 12_000])
@pytest.mark.parametrize("dimensions", [100, 384])
def test_a_scan_finds_the_nearest_pages_on_a_site_of_any_size(pages, dimensions):
    rng = np.random.default_rng(pages)
    topics = rng.normal(size=(40, dimensions))
    vectors = (topics[rng.integers(40, size=pages)] + rng.normal(size=(pages, dimensions))).astype(np.float32)
    scan = VectorScan([1000 + row for row in range(pages)], vectors)
    for query in topics[:5].astype(np.float32):
        assert sorted(scan.nearest(query.tolist(), 10)) == sorted(1000 + np.argsort(-(vectors @ query))[:10])
