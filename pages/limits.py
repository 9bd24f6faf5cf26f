"""The largest page that is read. Real pages stay far below each limit; past one, the page fails with the reason."""

LARGEST_BODY = 10 << 20  # bytes, after decompression
MOST_ELEMENTS = 200_000  # such a page takes about 100 MB once parsed
MOST_LINKS = 50_000  # as many as a sitemap may hold
MOST_PDF_PAGES = 500
LONGEST_TEXT = 10_000_000  # characters drawn out of a PDF, whose streams are compressed
LARGEST_UNZIPPED = 100 << 20  # bytes in an XLSX, ODS or DOCX file
MOST_CELLS = 500_000  # of a source, empty ones included: 50,000 rows of ten columns
LONGEST_URL = 2048  # characters, as in the sitemap protocol
