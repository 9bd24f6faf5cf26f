"""Small office files, made as the programs that people use would save them."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook

_ODF = "urn:oasis:names:tc:opendocument:xmlns"
_WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def zipped(files):
    with ZipFile(body := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return body.getvalue()


def xlsx(sheets, formats=(), merged=(), hidden=()):
    """`sheets` has rows by the sheet's name. `formats` and `merged` are of the first sheet, by cell and by range."""
    workbook = Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
    for cell, number_format in dict(formats).items():
        workbook.worksheets[0][cell].number_format = number_format
    for cells in merged:
        workbook.worksheets[0].merge_cells(cells)
    workbook.save(body := BytesIO())
    return body.getvalue()


def ods(name, rows):
    """Makes a sheet. A cell is a text, a number, or a number with the attributes that give its type."""

    def cell(value):
        value, *typed = value if isinstance(value, tuple) else (value, 'value-type="float"')
        kind = 'value-type="string"' if isinstance(value, str) else f'{typed[0]} office:value="{value}"'
        return f"<table:table-cell office:{kind}><text:p>{value}</text:p></table:table-cell>"

    spaces = " ".join(f'xmlns:{each}="{_ODF}:{each}:1.0"' for each in ("office", "table", "text"))
    table = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    body = f'<office:spreadsheet><table:table table:name="{name}">{table}</table:table></office:spreadsheet>'
    content = f"<office:document-content {spaces}><office:body>{body}</office:body></office:document-content>"
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": f'<manifest:manifest xmlns:manifest="{_ODF}:manifest:1.0"/>',
            "content.xml": content,
        }
    )


def docx(heading, *paragraphs):
    def paragraph(text, style=""):
        return f"<w:p>{style}<w:r><w:t>{text}</w:t></w:r></w:p>"

    body = paragraph(heading, '<w:pPr><w:pStyle w:val="Heading1"/></w:pPr>') + "".join(map(paragraph, paragraphs))
    return zipped({"word/document.xml": f'<w:document xmlns:w="{_WORD}"><w:body>{body}</w:body></w:document>'})
