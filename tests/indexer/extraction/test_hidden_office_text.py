from io import BytesIO
from zipfile import ZipFile

import pytest

from cala_core.extract.selectors import ContentSelectors
from indexer.extraction.office import extract

SHOWN = "<r><t>shown</t></r>"
FILES = {
    "a hiding style": {
        "word/styles.xml": '<s xmlns="w"><style styleId="h"><rPr><vanish/></rPr></style></s>',
        "word/document.xml": f'<d xmlns="w"><p>{SHOWN}<r><rPr><rStyle val="h"/></rPr><t>secret</t></r></p></d>',
    },
    "moved text": {"word/document.xml": f'<d xmlns="w"><p>{SHOWN}<moveFrom><r><t>secret</t></r></moveFrom></p></d>'},
    "hiding switched off": {
        "word/document.xml": '<d xmlns="w"><p><r><rPr><vanish val="0"/></rPr><t>shown</t></r></p></d>'
    },
    "a hidden slide": {
        "ppt/presentation.xml": "<presentation/>",
        "ppt/slides/slide1.xml": f'<sld xmlns="p"><p>{SHOWN}</p></sld>',
        "ppt/slides/slide2.xml": '<sld xmlns="p" show="0"><p><r><t>secret</t></r></p></sld>',
    },
    "a hidden row": {
        "xl/workbook.xml": "<workbook/>",
        "xl/worksheets/sheet1.xml": '<s xmlns="x"><row><c><t>shown</t></c></row>'
        '<row hidden="1"><c><t>secret</t></c></row></s>',
    },
}


@pytest.mark.parametrize("parts", FILES.values(), ids=list(FILES))
def test_only_what_a_reader_sees_is_read(parts):
    with ZipFile(body := BytesIO(), "w") as archive:
        for name, xml in parts.items():
            archive.writestr(name, xml)
    assert extract("https://site.example/file", body.getvalue(), "", ContentSelectors()).text.split() == ["shown"]
