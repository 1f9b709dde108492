"""Pages are found by what they mean, and all that holds for other hits holds for those."""

import os
import struct
from unittest.mock import patch

from msgspec.structs import replace

from cala_core.search.query.request import SearchRequest
from cala_core.search.semantic import Embedding, Model
from indexer.config import Config
from indexer.searcher import Searcher
from tests.indexer.backends.contract.counting import checked_counts
from tests.indexer.backends.contract.sites import HOST, P, Published, site

BOOKING = "Book online or by telephone. Payment is taken at once, and a receipt is sent by e-mail within the hour. " * 3
ANIMALS = "Cats and small dogs may travel in the cabin, in a carrier under the seat."
AIRLINE = (
    P("/travel", "Before you fly", "All that you need for your journey."),
    P("/travel/special", "Special requests", BOOKING, "/travel", sections=(("Animals", "animals", ANIMALS),)),
    P("/travel/bags", "Baggage", "A suitcase may weigh 23 kg.", "/travel"),
    P("/board", "On board", "Comfort in the air."),
    P("/board/internet", "Internet access", "Connect your laptop to our wireless network.", "/board"),
    P("/board/meals", "Meals", "Hot food is served on long flights.", "/board"),
    P("/jobs", "Careers", "We are hiring pilots and engineers."),
)


class Embedded(Published):
    def __init__(self, backend, encoder, *pages, host=HOST, private=False):
        backend.publish(replace(site(pages, host, private=private), embedding=Embedding(encoder)))
        self.searcher = Searcher(backend)


class KnowsOneThing:
    """Like a real model, it gives one vector to all that it does not know."""

    model = Model("one-thing", "1", False, 2)

    def encode(self, text):
        return struct.pack("<2e", *((1, 0) if "wifi" in text or "wireless" in text else (0, 1)))


class HalfKnows(KnowsOneThing):
    """Its pages lie only a little nearer to "wifi" and "qwerty" than to what it does not know."""

    def encode(self, text):
        vectors = {"wifi": (1, 0), "qwerty": (1, 0), "modems": (0.8, 0.6)}
        return struct.pack("<2e", *vectors.get(text, (0.8, 0.6) if "wireless" in text else (0, 1)))


def totals(backend, encoder, *queries):
    Embedded(backend, encoder, *AIRLINE)
    with patch("indexer.embedding.load_encoder", return_value=encoder), patch.dict(os.environ, CALA_SEMANTIC="on"):
        return [Searcher(backend).search(SearchRequest(query=query)).total for query in queries]


class ByMeaning:
    def test_a_rare_word_that_the_site_lacks_must_be_clearly_near_a_page(self, backend):
        assert totals(backend, HalfKnows(), "wifi", "qwerty", "modems") == [1, 0, 1]

    def test_words_that_the_model_does_not_know_are_near_no_page(self, backend):
        assert totals(backend, KnowsOneThing(), "wifi", "blah") == [1, 0]

    def test_a_page_without_the_words_is_found_and_shows_the_passage_that_answers(self, backend, semantic):
        airline = Embedded(backend, semantic, *AIRLINE)
        results = airline.results("can I bring my puppy on the plane?")
        hit = results.hits[0]
        assert (hit.snippet, hit.heading.url, hit.missing) == (ANIMALS, f"{HOST}/travel/special#animals", [])
        assert (results.total, results.complete, results.corrected) == (len(results.hits), 0, None)
        assert (airline.paths("wifi")[0], airline.paths("job vacancies")[0]) == ("/board/internet", "/jobs")

    def test_the_snippet_starts_at_the_nearest_sentences_of_a_passage(self, backend, semantic):
        page = P("/a", "Pets", f"{BOOKING[:208]}{ANIMALS}")
        assert Embedded(backend, semantic, page).first("puppy on a plane").snippet == ANIMALS

    def test_the_items_of_a_list_stay_apart_in_the_snippet(self, backend, semantic):
        page = P("/a", "Pets", "Small dogs\nCats and kittens\nGuide dogs. Rabbits too.")
        snippet = Embedded(backend, semantic, page).first("puppy").snippet
        assert snippet == "Small dogs · Cats and kittens · Guide dogs. Rabbits too."

    def test_nonsense_finds_nothing(self, backend, semantic):
        airline = Embedded(backend, semantic, *AIRLINE)
        for query in ("asdfghj", "xqzv wlkjh plrtq", "quantum chromodynamics", "8471923", "?!", "", '"wifi"'):
            assert airline.results(query).total == 0, query

    def test_quotes_exclusions_and_an_exact_title_keep_their_meaning(self, backend, semantic):
        airline = Embedded(backend, semantic, *AIRLINE, P("/odd", "Wireless network", BOOKING))
        assert "/board/internet" not in airline.paths("wifi -laptop") + airline.paths('wifi "hot food"')
        assert airline.paths("wireless network")[:2] == ["/odd", "/board/internet"]

    def test_filters_counts_and_paging_hold(self, backend, semantic):
        lounges = [P(f"/l{n}", f"Lounge {n}", "Wireless internet is free.", "/travel") for n in range(60)]
        airline = Embedded(backend, semantic, *AIRLINE, *lounges)
        for query in ("wifi", "free wifi"):
            paged = [path for offset in range(0, 70, 7) for path in airline.paths(query, offset=offset, limit=7)]
            assert paged == airline.paths(query, limit=100)
            assert len(set(paged)) == len(paged) == airline.results(query).total > 10
            assert f"{HOST}/travel" in checked_counts(airline, query, "sections")
        assert airline.paths("wifi", section=f"{HOST}/jobs") == []

    def test_a_private_site_is_not_found_by_meaning_either(self, backend, semantic):
        Embedded(backend, semantic, *AIRLINE, host="https://private.test", private=True)
        searcher = Embedded(backend, semantic, P("/a", "Gardening", "Roses.")).searcher
        assert searcher.search(SearchRequest(query="wifi")).hits[0].site == "private.test"
        assert searcher.search(SearchRequest(query="wifi"), include_private=False).total == 0

    def test_a_site_without_vectors_is_searched_beside_one_with(self, backend, semantic):
        Published(backend, P("/a", "Help", "The wifi password."), host="https://other.test")
        results = Embedded(backend, semantic, *AIRLINE).results("wifi")
        assert {"Help", "Internet access"} <= {hit.title for hit in results.hits}

    def test_a_page_without_vectors_leads_if_it_is_plainly_the_best_by_its_words(self, backend, semantic):
        permits = P("/a", "Campus parking permits", "Apply for campus parking here.")
        Published(backend, permits, host="https://other.test")
        parking = [P(f"/p{n}", f"Car park {n}", "Parking for students is near the college.") for n in range(3)]
        assert Embedded(backend, semantic, *AIRLINE, *parking).first("campus parking").title == permits.title

    def test_the_owners_weight_moves_a_page_that_is_found_by_meaning(self, backend, semantic):
        old = P("/old", "Wireless internet", "Connect to our wireless network.", node={"weight": 0.1})
        assert Embedded(backend, semantic, *AIRLINE, old).paths("wifi") == ["/board/internet", "/old"]

    def test_the_children_that_are_near_in_meaning_come_first(self, backend, semantic):
        hits = Embedded(backend, semantic, *AIRLINE).results("board dinner").hits
        [board] = (hit for hit in hits if hit.title == "On board")
        assert (board.children[0].title, board.children[0].matches) == ("Meals", True)

    def test_other_weights_than_the_index_was_made_with_are_reported(self, backend, semantic, caplog):
        class Retrained:
            model, encode = replace(semantic.model, digest="other"), semantic.encode

        airline = Embedded(backend, Retrained, *AIRLINE)
        assert (airline.paths("wifi"), airline.paths("laptop")) == ([], ["/board/internet"])
        [message] = (record.getMessage() for record in caplog.records if record.name.startswith("indexer"))
        assert "searched by words alone" in message and "cala publish" in message

    def test_it_can_be_switched_off(self, backend, semantic):
        airline = Embedded(backend, semantic, *AIRLINE)
        airline.searcher = Searcher(backend, Config({"semantic": {"enabled": False}}))
        assert airline.paths("wifi") == []
