"""Which pages a query finds, in what order, and with what passage."""

import random

import msgspec
import pytest

from cala_core.search.query import retrieval
from tests.indexer.backends.contract.sites import HOST, P, Published, marked

FILLER = "Nothing here is about anything else.\n" * 200


class Finding:
    def test_exact_title_beats_a_short_page_dense_in_similar_words(self, backend):
        site = Published(
            backend, P("/logo", "Brand", "logo " * 5), P("/logs", "Log logs", "log " * 5), P("/log", "log", FILLER)
        )
        assert site.paths("log") == ["/log", "/logs", "/logo"]

    def test_punctuation_tells_titles_apart(self, backend):
        site = Published(backend, P("/c", "C"), P("/cpp", "C++"), P("/cs", "C#"), P("/json", "JSON", "Use a ->> b."))
        assert [site.paths(query)[0] for query in ("c", "C++", "c#")] == ["/c", "/cpp", "/cs"]
        assert site.paths("->>") == ["/json"]
        assert marked(site.first("->>")) == ["->>"]

    def test_adjacent_words_lead_then_all_words_then_labelled_partial_matches(self, backend):
        site = Published(
            backend,
            P("/some", "Page", "page page page"),
            P("/all", "One", "An application has a page, a single one."),
            P("/adjacent", "Two", "Write a single page application today. " + FILLER),
            P("/none", "Three", "Unrelated."),
        )
        results = site.results("single page application")
        assert site.paths("single page application") == ["/adjacent", "/all", "/some"]
        assert [hit.missing for hit in results.hits] == [[], [], ["single", "application"]]
        assert (results.total, results.complete) == (3, 2)

    @pytest.mark.parametrize("broad", [0, retrieval.BROAD])
    def test_adjacent_words_lead_however_often_another_page_scatters_them(self, backend, monkeypatch, broad):
        monkeypatch.setattr(retrieval, "BROAD", broad)
        site = Published(
            backend,
            P("/dense", "Page of a single user's application", "Application for a page, just single. " * 9),
            P("/adjacent", "Frameworks", f"{FILLER}Write a single page application today."),
            P("/heading", "Guide", sections=(("A single page application", "spa", ""),)),
        )
        assert site.paths("single page application") == ["/heading", "/adjacent", "/dense"]

    def test_function_words_are_those_of_the_language_of_the_query(self, backend):
        english = [P(f"/{n}", "Dice", "Roll the die in the cup.") for n in range(2)]
        site = Published(backend, *english, P("/de", "Pakete", "Pakete installieren", language="de"), P("/cup", "Cup"))
        assert site.results("wie ich Pakete installieren").complete == 1
        assert site.results("die cup").complete == 2

    def test_function_words_neither_widen_nor_narrow(self, backend):
        site = Published(backend, P("/a", "Permits", "Renew online."), P("/b", "Bins", "How to do it in the town."))
        results = site.results("how to renew the permit")
        assert (results.total, results.complete, results.hits[0].title) == (1, 1, "Permits")
        assert site.paths("how to") == ["/b"]

    def test_a_quoted_phrase_is_required_as_written(self, backend):
        site = Published(backend, P("/a", "A", "red apple pie"), P("/b", "B", "apple red pie"), P("/c", "C", "apples"))
        assert site.paths('"red apple"') == site.paths("“red apple” pie") == ["/a"]
        assert site.paths('"apples"') == ["/c"]
        assert site.paths('"red aplpe"') == []

    def test_minus_excludes(self, backend):
        site = Published(backend, P("/a", "A", "python snakes, long-tailed"), P("/b", "B", "python language"))
        assert site.paths("python -snake") == site.paths("python -tailed") == ["/b"]
        assert site.paths('python -"python language"') == ["/a"]

    def test_minus_is_literal_where_it_is_an_option(self, backend):
        site = Published(
            backend,
            P("/options", "Options", "Run ls -l or start --no-gui. Try find . -name x"),
            P("/other", "Other", "ls and find and start"),
        )
        for query in ("ls -l", "--no-gui", "start --no-gui", "find -name", "-name"):
            assert site.paths(query)[0] == "/options", query

    def test_typos_are_corrected_and_the_correction_is_shown(self, backend):
        site = Published(backend, P("/a", "Install", "Configuration guide"), P("/b", "B", "installs, and a guild"))
        for typo in ("instlal", "intall", "onstall", "nstall", "nistall", "insstall"):
            results = site.results(typo)
            assert (results.corrected, results.hits[0].title) == ("install", "Install"), typo
        assert site.results("Install confgiuraton").corrected == "Install configuration"
        assert site.results("guild").corrected is site.results("guiding").corrected is None
        assert site.paths("guild") == ["/b"]

    def test_a_correction_fits_its_neighbours_and_keeps_its_accents(self, backend):
        others = [P(f"/{n}", "Other", "Good for you") for n in range(3)]
        site = Published(backend, P("/a", "A", "A floor lamp for élèves"), *others)
        typos = {"flor lamp": "floor lamp", "good flor": "good for", "floorlamp": "floor lamp", "elvees": "élèves"}
        assert {typo: site.results(typo).corrected for typo in typos} == typos
        assert site.results("lampfloor").corrected is None

    def test_arabic_and_hebrew_words_are_found_with_and_without_their_particles(self, backend):
        site = Published(backend, P("/ar", "A", "هذه المصابيح والكتب في متجر"), P("/he", "B", "המנורות בחנות"))
        found = {"مصابيح": "المصابيح", "الكتب": "والكتب", "المتجر": "متجر", "חנות": "בחנות", "מנורות": "המנורות"}
        for query, written in found.items():
            assert (marked(site.first(query)), site.results(query).corrected) == ([written], None), query

    def test_every_prefix_of_a_word_finds_it(self, backend):
        site = Published(
            backend, P("/en", "Restore", language="en"), P("/fr", "Sauvegardées", language="fr"), P("/id", "pg_dumpall")
        )
        for word, path in (("restore", "/en"), ("sauvegardées", "/fr"), ("pg_dumpall", "/id")):
            for length in range(1, len(word) + 1):
                assert site.paths(word[:length])[:1] == [path], word[:length]

    def test_stemming_follows_the_language_declared_or_not(self, backend):
        site = Published(
            backend,
            P("/en", "One", "She was running with the copies of it."),
            P("/de", "Zwei", "Die Häuser sind nicht für den Winter."),
            P("/fr", "Trois", "Les chevaux et les données restaurées dans la nuit."),
            P("/ru", "Четыре", "Установка новых пакетов в системе."),
            P("/es", "Cinco", "Informaciones", language="es-MX"),
        )
        queries = {"runs": "/en", "copy": "/en", "Haus": "/de", "cheval": "/fr", "restaurer": "/fr"}
        for query, path in (queries | {"пакеты": "/ru", "новый": "/ru", "información ": "/es"}).items():
            assert (site.paths(query), site.results(query).corrected) == ([path], None), query
        assert site.paths("Winter", language="de") == ["/de"]

    def test_a_page_is_stemmed_in_its_own_language_only(self, backend):
        site = Published(
            backend,
            P("/en", "One", "The corner of the room is for news and the kind people."),
            P("/de", "Zwei", "Die Kinder und die Hunde sind nicht im Haus."),
            P("/ru", "Три", "Установка packages в системе и на диск."),
        )
        assert site.paths("corn ") == []  # one stem in German
        assert sorted(site.paths("kind ")) == ["/de", "/en"]
        assert site.paths("Kinder ") == site.paths("Kinder -corner") == ["/de"]
        assert site.paths("people -Kinder") == ["/en"]
        assert site.first("people room Kinder? ").missing == ["Kinder"]
        assert site.paths("package ") == ["/ru"]

    def test_the_only_page_in_a_language_is_stemmed_too(self, backend):
        english = [P(f"/{n}", "Page", "It is in the house.") for n in range(250)]
        site = Published(backend, *english, P("/de", "Seite", "Die Häuser sind nicht für den Winter."))
        assert site.paths("Haus ") == ["/de"]

    def test_accents_case_and_width_are_folded(self, backend):
        site = Published(backend, P("/a", "A", "Un cafe\u0301 à Łódź, Straße, ＡＢＣ, ёлка, Donau\u00addampfer"))
        expected = {"CAFE": "café", "lodz": "Łódź", "strasse": "Straße", "abc": "ＡＢＣ", "елка": "ёлка"}
        for query, written in (expected | {"donaudampfer": "Donau\u00addampfer"}).items():
            assert marked(site.first(query)) == [written]

    def test_identifiers_match_whole_and_in_parts(self, backend):
        site = Published(
            backend, P("/parts", "A", "msg multi stop parse"), P("/whole", "B", "Call Msg_MultiStopParse here.")
        )
        assert site.paths("msg_multistopparse")[0] == site.paths("Msg_MultiStopParse")[0] == "/whole"
        for query in ("MultiStop", "StopParse", "stopparse", "parse", "msg"):
            assert "/whole" in site.paths(query), query
        assert ["StopParse"] in map(marked, site.results("stopparse").hits)

    def test_any_substring_of_chinese_japanese_or_korean_matches(self, backend):
        site = Published(
            backend,
            P("/zh", "一", "这是一段简单的测试文本"),
            P("/train", "二", "新幹線に乗る"),
            P("/airport", "三", "新千歳空港"),
            P("/ko", "四", "검색엔진을 Python으로"),
        )
        for query in ("简单", "段简", "是一段"):
            assert (site.paths(query), marked(site.first(query))) == (["/zh"], [query])
        assert site.paths("新幹線") == ["/train"]
        assert site.paths("엔진") == site.paths("python") == ["/ko"]
        assert marked(site.first("简单文本")) == ["简单", "文本"]

    def test_any_text_copied_from_a_page_finds_it(self, backend):
        text = (
            'Say "hello, world" to gcc -Wall -o a.out; it\'s 5€ (or less) at AT&T: a+b=c, x -> y, NOT title:foo* '
            "~/.inputrc 🎉 naïve हिन्दी ภาษาไทย العربية <b>bold</b> C:\\temp 1,000.50 e-mail -5 °C [a TO b] -verbose"
            " exit -v, then -rw------- ends"
        )
        site = Published(backend, P("/a", "A", text), P("/b", "B", "hello gcc at less"))
        chunks, chance = text.split(), random.Random(1)
        for start in range(len(chunks)):
            query = " ".join(chunks[start : start + chance.randint(1, 8)])
            hits = [hit for hit in site.results(query).hits if not hit.missing]
            assert f"{HOST}/a" in [hit.url for hit in hits], query

    def test_a_passage_finds_its_page_though_its_ends_are_cut(self, backend):
        text = "Would block, so run mogrify -density and do the same thing as when called without arguments."
        scattered = [P(f"/{n}", "Other", " ".join(["d", "argue", *sorted(text.split())])) for n in range(3)]
        site = Published(backend, P("/a", "A", text), *scattered)
        assert (
            site.paths("d block, so run mogrify -density and do the same thing as when called without ar ")[0] == "/a"
        )
        assert "/a" in site.paths("zebra mogrify -density")

    def test_any_text_is_a_query(self, backend):
        site, chance = Published(backend, P("/a", "A", "ab ba 中 é")), random.Random(2)
        alphabet = "ab -\"'\\*:()~^/\0\n中é\u0301\ud800ß\ufdfa™"
        queries = ["".join(chance.choices(alphabet, k=chance.randint(0, 12))) for _ in range(150)]
        for query in (*queries, "a" * 100_000, "ab " * 5000, "中" * 5000):
            results = site.results(query)
            assert msgspec.json.decode(msgspec.json.encode(results))["total"] == len(results.hits), query
        assert site.results("").total == 0

    def test_a_hit_on_a_long_page_links_to_the_heading(self, backend):
        sections = (
            ("Béginning", "start", "Évidemment, see timeouts and retry_limit below. " + "é " * 500),
            ("Timeouts", "time outs", "Thirty seconds."),
            ("Options", "options", f"{FILLER}retry_limit (integer)\nHow often.\n{'é ' * 300}The zebra crossing."),
        )
        site = Published(
            backend, P("/a", "Guide", "Intro.", sections=sections, terms=(("retry_limit (integer)", "r"),))
        )
        for query, fragment, opening in (
            ("timeout", "time%20outs", "Thirty"),
            ("retry_limit", "r", "How often"),
            ("zebra", "options", "…é é"),
        ):
            hit = site.first(query)
            assert (hit.url, hit.heading.url) == (f"{HOST}/a", f"{HOST}/a#{fragment}")
            assert hit.snippet.startswith(opening)
        assert (hit.heading.title, marked(hit)) == ("Options", ["zebra"])
        hit = site.first("guide")
        assert (hit.heading, hit.title_highlights, hit.snippet[:6]) == (None, [(0, 5)], "Intro.")

    def test_the_snippet_is_where_the_words_meet_and_stays_text(self, backend):
        text = f"Alpha alone.\n{FILLER}Beta alone.\n{FILLER}Here <b>alpha</b> & beta meet.\n{FILLER}"
        hit = Published(backend, P("/a", "<Component> & co", text)).first("alpha beta")
        assert hit.title == "<Component> & co"
        assert hit.snippet.startswith("Here <b>alpha</b> & beta meet.")
        assert marked(hit) == ["alpha", "beta"]

    def test_list_items_do_not_run_together_in_a_snippet(self, backend):
        text = "Apply for:\nResident permits\nVisitor vouchers\n\nIt is free.\nReally"
        hit = Published(backend, P("/a", "Parking", text)).first("apply vouchers")
        assert hit.snippet == "Apply for: Resident permits · Visitor vouchers · It is free. Really"
        assert marked(hit) == ["Apply", "vouchers"]

    def test_a_snippet_does_not_list_the_children_that_are_linked_below_it(self, backend):
        children = [P(f"/{name}", name, parent="/a") for name in ("Permits", "Fines")]
        site = Published(backend, P("/a", "Roads", "Where to park.\nPermits\nFines\nCall us."), *children)
        assert site.first("park").snippet == site.first("roads").snippet == "Where to park. Call us."
        assert site.first("park", links="none").snippet == "Where to park. Permits · Fines · Call us."

    def test_a_page_is_found_by_its_description_and_by_what_links_call_it(self, backend):
        site = Published(backend, P("/a", "Waste", "Mondays.", description="Kerbside service", labels=("Bins",)))
        assert site.paths("bins") == ["/a"]
        assert marked(site.first("kerbside")) == ["Kerbside"]

    def test_synonyms(self, backend):
        pages = P("/a", "A", "Televisions for sale"), P("/b", "B", "A TV for sale"), P("/c", "C", "Council tax bands")
        site = Published(backend, *pages, synonyms=[["tv", "television"], ["council tax", "local rates"]])
        assert site.paths("tv") == ["/b", "/a"]
        assert site.paths("local rates bands") == ["/c"]
        assert marked(site.first("local rates")) == ["Council tax"]

    def test_pinned_pages_lead_once_and_obey_filters(self, backend):
        pages = P("/jobs", "Jobs"), P("/careers", "Careers"), P("/news", "News", "jobs")
        site = Published(backend, *pages, pinned={"Jobs": ["/careers", f"{HOST}/news", "/gone"]})
        results = site.results("jobs")
        assert [(hit.title, hit.pinned) for hit in results.hits] == [("Careers", True), ("News", True), ("Jobs", False)]
        assert results.total == 3
        assert site.paths("jobs", section=f"{HOST}/jobs") == ["/jobs"]

    def test_a_table_of_contents_yields_to_the_page_that_it_lists(self, backend):
        others = [P(f"/{n}", "Other") for n in range(20)]
        contents = P("/contents", "Contents", "Otters, voles", links=tuple(page.path for page in others))
        assert Published(backend, contents, P("/a", "Rivers", "Otters swim"), *others).paths("otters")[0] == "/a"

    def test_a_name_with_underscores_beats_its_words_in_prose(self, backend):
        prose = P("/prose", "A", "The current database, that is, the current database.")
        site = Published(backend, prose, P("/name", "B", f"{FILLER}current_database () gives its name."))
        assert site.paths("current_database") == ["/name", "/prose"]
        assert site.paths("current_da") == ["/name"]

    def test_versions_collapse_into_one_labelled_hit(self, backend):
        text = " ".join(f"word{number}" for number in range(40))
        pages = [P(f"/{version}/a", "Setup", f"{text} {version}only") for version in ("v1", "next", "v10", "v2")]
        site = Published(backend, *pages, P("/item/1", "Item", text), P("/item/2", "Item", text))
        results = site.results("setup")
        [hit] = results.hits
        assert (results.total, hit.edition) == (1, "v10")
        assert {copy.title: copy.url for copy in hit.copies} == {v: f"{HOST}/{v}/a" for v in ("v1", "next", "v2")}
        assert site.paths("v1only ") == site.paths("setup", section=f"{HOST}/v1/a") == ["/v1/a"]
        assert sorted(site.paths("item")) == ["/item/1", "/item/2"]
        assert Published(backend, *pages, editions=["v2"]).paths("setup") == ["/v2/a"]

    def test_untranslated_copies_collapse_into_the_readers_language(self, backend):
        text = "This is the guide to cala and all of it."
        site = Published(
            backend,
            P("/de/a", "Guide", text, language="de"),
            P("/en/a", "Guide", text, language="en"),
            P("/ru/a", "Руководство", "Это руководство по cala и не только.", language="ru"),
        )
        assert sorted(site.paths("cala")) == ["/en/a", "/ru/a"]
        assert site.paths("guide", reader_languages=("fr", "de-AT")) == site.paths("guide", language="de") == ["/de/a"]

    @pytest.mark.parametrize("broad", [0, retrieval.BROAD])
    def test_paging_neither_skips_nor_repeats(self, backend, monkeypatch, broad):
        monkeypatch.setattr(retrieval, "BROAD", broad)
        titles = ["Red blue paint" if n % 6 == 1 else f"Page {n}" for n in range(70)]
        pages = [P(f"/{n}", titles[n], "red " * (n % 7 + 1) + "blue" * (n % 3 > 0)) for n in range(70)]
        site = Published(backend, *pages)
        paged = [path for offset in range(0, 80, 8) for path in site.paths("red blue", offset=offset, limit=8)]
        assert paged == site.paths("red blue", limit=100)
        assert len(set(paged)) == 70
        results = site.results("red blue")
        assert (results.total, results.complete) == (70, 46)
