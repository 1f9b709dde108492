from cala_core.search.query.fusion import Candidate, fused


def best(obscurity=0.0, **pages):
    scores = fused({name: Candidate(*page, 1, 1) for name, page in pages.items()}, 4, obscurity, is_english=True)
    return max(scores, key=scores.get)


def test_words_outweigh_meaning_only_in_an_obscure_query():
    pages = {"names_it": (16, 0.2, 1), "is_near": (4, 0.4, 1)}
    assert (best(**pages), best(obscurity=1, **pages)) == ("is_near", "names_it")


def test_a_page_whose_meaning_is_unknown_leads_only_if_it_is_about_all_the_words():
    near = (3, 0.5, 0.5)
    assert best(unknown=(14, None, 1), near=near) == "unknown"
    assert best(unknown=(14, None, 0.5), near=near) == best(unknown=(5, None, 1), near=near) == "near"
