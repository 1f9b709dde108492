"""Visitors word things otherwise than the site does."""

import pytest

from cala_core.search.query import retrieval
from cala_core.search.query.request import SearchRequest
from tests.indexer.backends.contract.sites import HOST, P, Published, marked

FILLER = "Nothing here is about anything else.\n" * 200


class Wording:
    def test_the_page_about_it_beats_long_ones_that_hold_every_word(self, backend):
        minutes = [P(f"/m{n}", "Minutes", f"{FILLER}A long term plan.\n{FILLER}We start at nine.") for n in range(77)]
        dates = P("/dates", "Semester dates", "The autumn term begins in September, the spring term in January.")
        site = Published(backend, *minutes, dates, *(P(f"/{n}", "Other") for n in range(5)))
        results = site.results("when does term start")
        assert [(hit.title, hit.missing) for hit in results.hits[:2]] == [
            ("Semester dates", ["start"]),
            ("Minutes", []),
        ]
        assert (results.total, results.complete) == (78, 77)
        assert "/dates" not in site.paths('term "start"', limit=100) + site.paths("term start -autumn", limit=100)

    def test_a_long_page_counts_for_less_if_the_query_is_a_sentence(self, backend):
        terms = P("/terms", "Conditions", f"Cards: you pay.\n{FILLER}" * 9)
        till = P("/till", "Checkout", f"Hello.\n{FILLER[:400]}\nCards: you pay.")
        site = Published(backend, terms, till, *(P(f"/{n}", "Other", FILLER * 9) for n in range(5)))
        assert (site.paths("pay cards")[0], site.paths("can I pay by cards?")[0]) == ("/terms", "/till")

    def test_pages_with_a_rare_word_lead_where_the_other_is_on_a_great_many(self, backend, monkeypatch):
        monkeypatch.setattr(retrieval, "BROAD", 3)
        site = Published(backend, *(P(f"/{n}", "Town", "town") for n in range(12)), P("/a", "Rivers", "An otter."))
        assert (site.paths("town otter")[0], len(set(site.paths("town otter", limit=20)))) == ("/a", 13)

    def test_a_page_gains_from_a_section_about_the_query(self, backend):
        site = Published(
            backend,
            *(P("/news", "News"), P("/old", "Charges", "For a permit.", "/news")),
            *(P("/permits", "About permits"), P("/new", "Charges", "For a permit.", "/permits")),
        )
        assert site.paths("permit charges")[:2] == ["/new", "/old"]

    def test_a_few_pages_in_another_language_do_not_hide_typos(self, backend):
        english = [P(f"/{n}", "Module", "The calendar is a decorator and an operator expression.") for n in range(30)]
        site = Published(backend, *english, P("/pt", "Olá", "Texto", language="pt"), P("/es", "Hola", language="es"))
        typos = {"calender": "calendar", "decorater": "decorator", "operater": "operator", "expresion": "expression"}
        assert {typo: site.results(typo).corrected for typo in typos} == typos

    @pytest.mark.parametrize(
        "query", ["i want to vote", "lost permit", "shipping cost", "resits", "wasn't", "permit wasn’t sent", "yurt"]
    )
    def test_a_real_word_is_never_replaced(self, backend, query):
        text = "Wait to vote. Most permit holders resist shipping most goods. It was sent, and it hurt."
        assert Published(backend, P("/a", "Notes", text)).results(query).corrected is None

    def test_a_real_word_may_get_a_suggestion(self, backend):
        site = Published(backend, P("/a", "Notes", "Most permit holders resist."))
        assert [site.results(query).suggestion for query in ("resits", "lost permit", "lost holders")] == [
            *("resist", "most permit", None)
        ]

    def test_frequent_misspellings_are_not_taken_for_words(self, backend):
        site = Published(backend, P("/a", "Notes", "Receive a separate address for the library and accommodation."))
        typos = "recieve seperate adress libary accomodation"
        assert site.results(typos).corrected == "receive separate address library accommodation"

    def test_correction_can_be_switched_off(self, backend):
        site = Published(backend, P("/a", "Parking permits"))
        results = site.results("parking premits", correct=False)
        assert (results.corrected, [hit.missing for hit in results.hits]) == (None, [["premits"]])

    def test_the_likeliest_phrase_is_the_correction(self, backend):
        common = [P(f"/{n}", "Notes", "One will see that one file will do.") for n in range(6)]
        loops = [P(f"/loop{n}", "Notes", "Open file objects in a while loop.") for n in range(2)]
        site = Published(backend, *common, *loops, P("/b", "Notes", "It will loop."))
        typos = {"wile loop": "while loop", "opne file": "open file"}
        assert {typo: site.results(typo).corrected for typo in typos} == typos

    @pytest.mark.parametrize(
        ("one", "other"),
        [
            ("ecommerce", "e-commerce"),
            ("childcare", "child care"),
            ("login", "log in"),
            ("BIO110", "bio 110"),
            ("CS101a", "CS-101a"),
            ("0800123456", "0800 123 456"),
            ("0800 123456", "08 00 12 34 56"),
            ("10000", "10,000"),
            ("organisation", "organization"),
            ("colours", "colors"),
            ("ごみ", "ゴミ"),
            ("كيف", "کیف"),
            ("۱۴۰۳", "١٤٠٣"),
        ],
    )
    def test_two_ways_to_write_it_find_each_other(self, backend, one, other):
        site = Published(backend, P("/one", "A", f"See {one} here.", language="en"), P("/other", "B", f"See {other}."))
        for query in (one, other):
            results = site.results(query)
            assert (sorted(hit.title for hit in results.hits), results.complete) == (["A", "B"], 2), query
            assert results.corrected is None and all(hit.highlights for hit in results.hits)

    def test_a_word_is_not_split_into_others_by_chance(self, backend):
        site = Published(
            backend, P("/a", "A", "A notable spark."), P("/b", "B", "Father's park is not. Don't read. A t-shirt.")
        )
        assert (site.paths("spark"), site.paths("tshirt"), site.paths("tread")) == (["/a"], ["/b"], [])

    def test_an_acronym_and_its_words_find_each_other(self, backend):
        site = Published(
            backend,
            P("/long", "Make a Freedom of Information request"),
            P("/short", "Forms", "Send your FOI form."),
            P("/chance", "Cars and trailers", "A cat."),
            P("/cat", "Pets", "One cat."),
        )
        for query in ("FOI", "foi", "freedom of information"):
            assert (sorted(site.paths(query)), site.results(query).complete) == (["/long", "/short"], 2), query
        assert site.paths("cars and trailers") == ["/chance"]

    def test_an_umlaut_matches_its_two_letters(self, backend):
        site = Published(backend, P("/a", "A", "Frau Müller", language="de"), P("/b", "B", "Mueller", language="de"))
        assert sorted(site.paths("Müller")) == sorted(site.paths("Mueller")) == ["/a", "/b"]

    def test_a_clitic_is_not_required(self, backend):
        site = Published(backend, P("/en", "A", "The university."), P("/fr", "B", "Une école."))
        assert (site.paths("university's"), site.paths("l'école")) == (["/en"], ["/fr"])

    def test_compounds_are_found_by_their_parts_below_whole_words(self, backend):
        texts = ["Den Ausweis zeigen", "Personalausweis beantragen", "Des Dienst\u00adausweises", "Ausweisdokumente"]
        pages = [P(f"/{n}", "Seite", text, language="de") for n, text in enumerate([*texts, "Ein Amt für Arbeit"])]
        site = Published(backend, *pages)
        assert (site.paths("Ausweis ")[0], sorted(site.paths("Ausweis "))) == ("/0", ["/0", "/1", "/2", "/3"])
        assert marked(site.first("Ausweis beantragen")) == ["Personalausweis", "beantragen"]
        assert site.paths("Arbeitsamt") == ["/4"]

    def test_a_compound_is_found_by_a_common_noun_and_by_two_letters_for_an_umlaut(self, backend):
        site = Published(backend, P("/a", "Seite", "Die Öffnungszeiten für den Sperrmüll", language="de"))
        assert site.paths("Zeit ") == site.paths("Muell ") == ["/a"]

    def test_a_plural_finds_the_split_form_and_the_words_of_an_acronym(self, backend):
        site = Published(backend, P("/a", "Frequently Asked Questions", "This is the web site of the town."))
        assert site.paths("websites ") == site.paths("FAQs ") == ["/a"]

    def test_a_word_in_hiragana_is_not_cut_into_grammar(self, backend):
        site = Published(
            backend, P("/a", "プール", "市民のプールです。"), P("/b", "センター", "あなたのふるさとへようこそ。")
        )
        assert (site.paths("ぷーる"), site.paths("けーき"), site.paths("ぬふあうえ")) == (["/a"], [], [])

    def test_suggestions_take_the_same_letters_as_one(self, backend):
        site = Published(
            backend, P("/a", "ゴミの出し方"), P("/b", "Bürgerservice", "Das ist die Stadt.", language="de")
        )
        suggested = [site.searcher.suggest(SearchRequest(query=query)) for query in ("ごみ", "Buerger")]
        assert suggested == [["ゴミの出し方"], ["Bürgerservice"]]

    def test_a_long_compound_is_found_by_any_part_and_only_in_its_own_language(self, backend):
        german = P("/de", "Seite", "Die Donau\u00addampf\u00adschifffahrts\u00adgesellschaft", language="de")
        english = [P(f"/{n}", "Page", "An airport with a platform.", language="en") for n in range(2)]
        site = Published(backend, german, *english)
        assert site.paths("Donau ") == site.paths("Dampf ") == site.paths("Gesellschaft ") == ["/de"]
        assert site.paths("port ") == site.paths("form ") == []

    def test_japanese_is_split_into_words_and_only_those_are_marked(self, backend):
        others = [P(f"/{n}", "設定", "ここに書いてあるのは、インストールの後に行う設定です。") for n in range(25)]
        wanted = P("/a", "Windows へのインストール", "まずここに来て、Windows 版をインストールします。")
        hit = Published(backend, *others, wanted).first("Windowsにインストール")
        assert (hit.url, marked(hit), hit.missing) == (f"{HOST}/a", ["Windows", "インストール"], [])

    def test_a_question_in_chinese_is_split_into_words(self, backend):
        site = Published(backend, P("/a", "奖学金", "学生可以在网上申请。"), P("/b", "图书馆", "怎么借书的问题。"))
        results = site.results("怎么申请奖学金？")
        assert ([hit.title for hit in results.hits], results.complete) == (["奖学金"], 1)

    def test_queries_are_suggested_from_titles_headings_and_terms(self, backend):
        Published(backend, P("/a", "Parking secrets"), host="https://private.test", private=True)
        site = Published(
            backend,
            P("/permits", "Parking permits", sections=(("2.1 Parking for visitors", "v", "Park here."),)),
            P("/bays", "Disabled parking"),
            P("/news", "Council opens another two parklets in the old town for the summer"),
            P("/cafe", "Café"),
            P("/draft", "Parking draft", node={"indexed": False}),
        )

        def suggested(query, **filters):
            return site.searcher.suggest(SearchRequest(query=query, **filters), include_private=False)

        assert suggested("park") == ["Parking permits", "parklets", "Disabled parking", "Parking for visitors"]
        assert suggested("parking p") == ["Parking permits"]
        assert suggested("park", section=f"{HOST}/bays") == ["Disabled parking"]
        assert suggested("caf") == ["Café"]
        assert suggested("parking permits") == suggested("p") == suggested("zebra") == suggested("?!") == []
