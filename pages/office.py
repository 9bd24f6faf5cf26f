"""Opens office files, which are zip archives, within a size limit, and converts Word documents to HTML."""

import re
from io import BytesIO
from zipfile import BadZipFile, ZipFile

import mammoth

from pages.document import LARGEST_UNZIPPED, PageError
from pages.message import say


def unzipped_names(body: bytes) -> list[str]:
    """Lists an archive's files. Raises PageError if it is broken, or would unpack to more than the limit."""
    try:
        with ZipFile(BytesIO(body)) as archive:
            files = archive.infolist()
    except (BadZipFile, ValueError, NotImplementedError):
        raise PageError(say("it is damaged, or only half written")) from None
    if sum(file.file_size for file in files) > LARGEST_UNZIPPED:
        raise PageError(say("it is larger than {size} MB once unzipped", size=LARGEST_UNZIPPED >> 20))
    return [file.filename for file in files]


def docx_as_html(body: bytes) -> str:
    """Converts a Word document, with its tracked changes accepted and without its pictures and comments."""
    unzipped_names(body)
    try:
        converted = mammoth.convert_to_html(
            BytesIO(body),
            style_map="p.Title => h1:fresh",
            include_embedded_style_map=False,
            convert_image=lambda _: [],
        )
    except Exception as error:  # mammoth lets the errors of its zip and XML readers through, and has none of its own
        raise PageError(say("it is not a Word document that can be opened ({detail})", detail=str(error))) from error
    html = str(converted.value)
    heading = html.partition("<h1>")[2].partition("</h1>")[0]  # the title, by which reports name the document
    return f"<title>{re.sub('<[^<>]*+>', '', heading)}</title>{html}" if heading else html
