import io
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from pypdf import PdfReader, PdfWriter

from cala_cli import example_site
from cala_core.search.query.request import SearchRequest
from indexer.pipeline import index
from indexer.searcher import Searcher
from indexer.sources.limits import MAX_PDF_PAGES, MAX_UNPACKED_BYTES
from tests.indexer.live_site import Reply, found, page, pdf

BYTES = "application/octet-stream"


def zipped(parts):
    out = io.BytesIO()
    with ZipFile(out, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, xml in parts.items():
            archive.writestr(name, f'<root xmlns="urn:test">{xml}</root>')
    return out.getvalue()


def joined(*pdfs):
    writer, out = PdfWriter(), io.BytesIO()
    for each in pdfs:
        writer.append(PdfReader(io.BytesIO(each)))
    writer.write(out)
    return out.getvalue()


def first(data, query):
    return Searcher.open(data).search(SearchRequest(query=query)).hits[0]


@pytest.fixture
def offer(serve, data):
    def indexed(name, body, label="Download"):
        forms = page("Forms", text=f'<a href="/files/{name}">{label}</a>')
        site = serve({"/": page("Home", "/forms"), "/forms": forms, f"/files/{name}": Reply(body, content_type=BYTES)})
        [report] = index(site.url, data=data)
        return list(report.failed.values())

    return indexed


RUNS = (
    "<p><r><t>Wild guide</t></r></p><p><r><t>Bad</t></r><r><t>gers</t><tab/><t>dig</t></r><delText>gossip</delText></p>"
)
OPEN = "<h>Wild guide</h><p>Bad<span>gers</span><s/>dig<annotation><p>gossip</p></annotation></p>"
CELLS = '<row><c t="s"><v>0</v></c><c t="inlineStr"><is><t>Badgers dig</t></is></c><c><f>gossip</f></c></row>'
DOCUMENTS = {
    "a.docx": ("Word", {"word/document.xml": RUNS, "word/comments.xml": "<p><t>gossip</t></p>"}),
    "a.pptx": ("PowerPoint", {"ppt/presentation.xml": "", "ppt/slides/slide1.xml": RUNS}),
    "a.xlsx": (
        "Excel",
        {
            "xl/workbook.xml": "",
            "xl/sharedStrings.xml": "<si><t>Wild guide</t></si>",
            "xl/worksheets/sheet1.xml": CELLS,
        },
    ),
    **{f"a.{ending}": ("OpenDocument", {"content.xml": OPEN}) for ending in ("odt", "ods", "odp")},
}


def test_hidden_sheets_and_hidden_text_stay_hidden(serve, data):
    row = '<row><c t="inlineStr"><is><t>{}</t></is></c></row>'
    workbook = {
        "xl/workbook.xml": '<sheet xmlns:r="urn:r" r:id="b" state="hidden"/>',
        "xl/_rels/workbook.xml.rels": '<Relationship Id="b" Target="worksheets/sheet2.xml"/>',
        "xl/worksheets/sheet1.xml": row.format("Badgers"),
        "xl/worksheets/sheet2.xml": row.format("gossip"),
    }
    text = {"word/document.xml": "<p><r><t>Badgers</t></r><r><rPr><vanish/></rPr><t> gossip</t></r></p>"}
    files = {"/a.xlsx": Reply(zipped(workbook), content_type=BYTES), "/b.docx": Reply(zipped(text), content_type=BYTES)}
    index(serve({"/": page("Home", *files), **files}).url, data=data)
    assert (sorted(found(data, "badgers")), found(data, "gossip")) == (["/a.xlsx", "/b.docx"], [])


@pytest.mark.parametrize("name", DOCUMENTS)
def test_an_office_document_is_found_under_the_page_that_links_it(offer, data, name):
    file_type, parts = DOCUMENTS[name]
    assert offer(name, body := zipped(parts)) == []
    hit = first(data, "badgers")
    assert (hit.title, hit.snippet, hit.ancestors[-1].title) == ("Wild guide", "Badgers dig", "Forms")
    assert (hit.file_type, hit.kind, hit.file_size) == (file_type, file_type, len(body))
    assert found(data, "gossip") == []


@pytest.mark.parametrize(
    ("label", "declared", "text", "title"),
    [
        ("Dog bylaws (PDF, 2 MB)", "Bylaws", "Badgers", "Dog bylaws"),
        ("Click here to download", "Dog bylaws", "Badgers", "Dog bylaws"),
        ("regs_2.pdf", "Acr545.tmp", "Badgers and dogs", "Badgers and dogs"),
        ("PDF", "Microsoft Word - regs", "Badgers " * 30, "regs 2"),
        ("here", "untitled", "Badgers and dogs", "Badgers and dogs"),
    ],
)
def test_a_document_has_a_sensible_title(offer, data, label, declared, text, title):
    offer("regs_2.pdf", pdf(text, declared), label)
    assert first(data, "badgers").title == title


def test_a_match_in_a_pdf_links_to_its_page(offer, data):
    offer("a.pdf", joined(pdf("Otters swim."), pdf(""), pdf("Badgers dig.")), "Wild guide")
    hit = first(data, "badgers")
    assert (hit.heading.url, hit.heading.title, hit.snippet) == (f"{hit.url}#page=3", "page 3", "Badgers dig.")
    assert first(data, "otters").heading is None


@pytest.mark.parametrize(
    ("name", "make", "reason"),
    [
        ("a.docx", lambda: zipped({"word/document.xml": RUNS})[:-30], "damaged or locked document"),
        ("a.docx", lambda: zipped({"word/document.xml": "<p>"}), "damaged or locked document"),
        ("a.xlsx", lambda: zipped({"xl/workbook.xml": "", "xl/worksheets/sheet1.xml": CELLS}), "damaged"),
        ("a.odt", lambda: zipped({"content.xml": " " * MAX_UNPACKED_BYTES}), "it unpacks to more than 200 MB"),
        ("a.pdf", lambda: blank_pages(MAX_PDF_PAGES + 1), "it has more than 5,000 pages"),
    ],
)
def test_a_broken_or_oversized_document_is_reported_and_the_run_goes_on(offer, data, name, make, reason):
    [failure] = offer(name, make())
    assert failure.startswith(reason)
    assert found(data, "download") == ["/forms"]


def blank_pages(count):
    writer, out = PdfWriter(), io.BytesIO()
    for _ in range(count):
        writer.add_blank_page(9, 9)
    writer.write(out)
    return out.getvalue()


def test_the_example_site_has_news_events_pictures_and_documents(data):
    with example_site.serving() as origin:
        index(f"{origin}/", data=data)
    news, event = first(data, "sea wall repairs"), first(data, "regatta")
    assert (news.kind, news.date, news.image) == ("News", "2026-11-19", f"{origin}/static/pictures/sea-wall.png")
    assert (event.kind, event.date) == ("Events", "2027-08-14")
    documents = [first(data, query) for query in ("lido changing rooms roof", "bilge keel", "bulbs nurseries")]
    assert [(hit.title, hit.file_type, hit.ancestors[-1].title) for hit in documents] == [
        ("Budget book", "PDF", "Budget and spending"),
        ("Application for a mooring", "Word", "Moorings and fees"),
        ("Payments to suppliers", "Excel", "Budget and spending"),
    ]
