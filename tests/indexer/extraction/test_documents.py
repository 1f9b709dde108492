import io
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from pypdf import PdfReader, PdfWriter

from cala_cli import example_site
from cala_core.extract.selectors import ContentSelectors
from cala_core.search.query.request import SearchRequest
from indexer.extraction import office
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


def text_of(parts):
    return office.extract("https://site.test/a", zipped(parts), BYTES, ContentSelectors()).text


def sheet(xml, **others):
    return {"xl/workbook.xml": "", "xl/worksheets/sheet1.xml": xml} | {f"xl/{k}.xml": v for k, v in others.items()}


ROW, GOSSIP = "<row><c><v>Badgers</v></c></row>", "<row><c><v>gossip</v></c></row>"
RUN = "<p><r><t>Badgers</t></r></p>"
HIDDEN_STYLE = {"word/styles.xml": '<style styleId="H"><rPr><vanish/></rPr></style>'}
HIDDEN = {
    "run": {"word/document.xml": RUN + "<p><r><rPr><vanish/></rPr><t>gossip</t></r></p>"},
    "moved run": {"word/document.xml": RUN + "<p><moveFrom><r><t>gossip</t></r></moveFrom></p>"},
    "run's style": {"word/document.xml": RUN + '<p><r><rPr><rStyle val="H"/></rPr><t>gossip</t></r></p>'}
    | HIDDEN_STYLE,
    "paragraph's style": {"word/document.xml": RUN + '<p><pPr><pStyle val="H"/></pPr><r><t>gossip</t></r></p>'}
    | HIDDEN_STYLE,
    "sheet": sheet(ROW, workbook='<sheet xmlns:r="urn:r" r:id="b" state="hidden"/>')
    | {
        "xl/_rels/workbook.xml.rels": '<Relationship Id="b" Target="worksheets/sheet2.xml"/>',
        "xl/worksheets/sheet2.xml": GOSSIP,
    },
    "row": sheet(ROW + GOSSIP.replace("<row", '<row hidden="1"')),
    "columns": sheet(
        '<col min="27" max="28" hidden="true"/>'
        '<row><c r="AA1"><v>gossip</v></c><c><v>gossip</v></c><c><v>Badgers</v></c></row>'
    ),
    "open sheet": {
        "content.xml": '<style name="s"><table-properties display="false"/></style>'
        '<table style-name="s"><p>gossip</p></table><table><p>Badgers</p></table>'
    },
    "open slide": {
        "content.xml": '<style name="s"><drawing-page-properties visibility="hidden"/></style>'
        '<page style-name="s"><p>gossip</p></page><p>Badgers</p>'
    },
    "open row": {"content.xml": '<table-row visibility="collapse"><p>gossip</p></table-row><p>Badgers</p>'},
    "open column": {
        "content.xml": '<table><table-column number-columns-repeated="2"/><table-column visibility="collapse"/>'
        '<table-row><table-cell number-columns-repeated="2"/><table-cell><p>gossip</p></table-cell>'
        "<table-cell><p>Badgers</p></table-cell></table-row></table>"
    },
    "open text": {
        "styles.xml": '<style name="s"><text-properties display="none"/></style>',
        "content.xml": '<section display="none"><p>gossip</p></section><p>Badgers<span style-name="s">x</span></p>',
    },
}


@pytest.mark.parametrize("what", HIDDEN)
def test_what_a_document_hides_stays_hidden(what):
    assert text_of(HIDDEN[what]) == "Badgers"


def test_a_day_in_a_spreadsheet_is_read_as_a_day():
    codes = {"164": r"dd/mm/yyyy\ hh:mm", "165": "[Red]0 &quot;days&quot;"}
    styles = "".join(f'<numFmt numFmtId="{number}" formatCode="{code}"/>' for number, code in codes.items())
    styles += "<cellXfs>" + "".join(f'<xf numFmtId="{number}"/>' for number in (0, 14, 20, *codes)) + "</cellXfs>"
    row = "<row>" + "".join(f'<c s="{style}"><v>46023.75</v></c>' for style in range(5)) + "</row>"
    shown = text_of(sheet(row, styles=styles)).splitlines()
    assert shown == ["46023.75", "2026-01-01", "18:00", "2026-01-01 18:00", "46023.75"]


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
