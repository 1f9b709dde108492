import numpy as np
import pytest

from cala_core.search.semantic.vectors import VectorScan
from cala_core.search.semantic.whitening import SecondMoments, whitened


@pytest.mark.parametrize("pages", [0, 7, 300, 12_000])
@pytest.mark.parametrize("dimensions", [100, 384])
def test_a_scan_finds_the_nearest_pages_on_a_site_of_any_size(pages, dimensions):
    rng = np.random.default_rng(pages)
    topics = rng.normal(size=(40, dimensions))
    vectors = (topics[rng.integers(40, size=pages)] + rng.normal(size=(pages, dimensions))).astype(np.float32)
    scan = VectorScan([1000 + row for row in range(pages)], vectors)
    for query in topics[:5].astype(np.float32):
        assert sorted(scan.nearest(query.tolist(), 10)) == sorted(1000 + np.argsort(-(vectors @ query))[:10])


def unit(vectors):
    return (vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)).astype(np.float32)


def common_axes(passages, pages=5):
    moments = SecondMoments(passages.shape[1])
    for page in np.array_split(passages, pages):
        moments.add(page)
    return moments.common_axes()


@pytest.mark.parametrize("seed", range(5))
def test_what_tells_a_page_from_the_others_counts_for_more_than_what_they_all_share(seed):
    flight, dog, *others = unit(np.random.default_rng(seed).normal(size=(200, 384)))
    axes = common_axes(unit(flight + np.array(others)))
    query, pages = unit(flight + 0.6 * dog)[None], unit(np.array([flight + 0.3 * others[0], 0.2 * flight + dog]))
    assert (pages @ query.T).argmax() == 0
    assert (whitened(pages, axes) @ whitened(query, axes).T).argmax() == 1


@pytest.mark.parametrize(("passages", "dimensions"), [(0, 384), (1, 384), (3, 2), (500, 384)])
def test_whitening_keeps_each_length_on_a_site_of_any_size(passages, dimensions):
    rng = np.random.default_rng(passages)
    own = unit(rng.normal(1, size=(passages, dimensions)))
    vectors = np.concatenate([own, rng.normal(size=(9, dimensions)).astype(np.float32)])
    lengths = np.linalg.norm(whitened(vectors, common_axes(own)), axis=1)
    assert lengths == pytest.approx(np.linalg.norm(vectors, axis=1), rel=1e-4)


def test_every_passage_counts_alike_however_many_pages_there_are():
    rng = np.random.default_rng(0)
    passages = unit(rng.normal(size=(4500, 16)) * np.linspace(np.arange(1, 17), np.ones(16), 4500))
    few, many = common_axes(passages), common_axes(passages, pages=4500)
    assert many.T @ many == pytest.approx(few.T @ few, abs=1e-4)
