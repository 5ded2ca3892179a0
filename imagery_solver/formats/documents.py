"""Rasterise one page of a PDF, an SVG drawing or a multi-page image."""

import re
from io import BytesIO
from os import PathLike
from pathlib import Path

from ..errors import InputError
from ..images.decoding import FORMATS, FileSource, count_pages, get_file_name
from ..limits import MAX_FILE_BYTES

SIGNATURE_LENGTH = 1_024  # bytes
PDF_SIDE, SVG_SIDE = 2_200, 1_400  # px, the longer side
_SVG_START = re.compile(rb"(\xef\xbb\xbf)?\s*<(\?xml|!--|!DOCTYPE svg|svg)")


def read_signature(file: FileSource) -> bytes:
    """Return the first bytes of `file`. Raise InputError if it is empty."""
    if not (signature := _read_bytes(file, SIGNATURE_LENGTH)):
        raise InputError(f"{get_file_name(file)}: the file is empty")
    return signature


def select_page(file: FileSource, page: int | None) -> tuple[FileSource, int]:
    """Return a raster image file of `page` (from 1, by default the first) and the page count of `file`."""
    signature, number = read_signature(file), page or 1
    try:
        if signature.startswith(b"%PDF-"):
            raster, page_count = _render_pdf(_read_document(file), number)
        elif _SVG_START.match(signature):
            _validate_page(number, 1)
            raster, page_count = _render_svg(_read_document(file)), 1
        else:
            _validate_page(number, page_count := count_pages(file))
            if number == 1:
                return file, page_count
            raster = _extract_frame(_read_document(file), number)
    except InputError as error:
        raise InputError(f"{get_file_name(file)}: {error}") from None
    raster.name = get_file_name(file)
    return raster, page_count


def _read_bytes(file: FileSource, max_length: int) -> bytes:
    if isinstance(file, bytes):
        return file[:max_length]
    if isinstance(file, str | PathLike):
        with Path(file).open("rb") as stream:
            return stream.read(max_length)
    file.seek(0)
    data = file.read(max_length)
    file.seek(0)
    return data


def _read_document(file: FileSource) -> bytes:
    if len(data := _read_bytes(file, MAX_FILE_BYTES + 1)) > MAX_FILE_BYTES:
        raise InputError(f"the file is over the limit of {MAX_FILE_BYTES:,} bytes")
    return data


def _validate_page(number: int, page_count: int) -> None:
    if number > page_count:
        raise InputError(f"page={number} is out of range: expected 1 to {page_count}")


def _render_pdf(data: bytes, number: int) -> tuple[BytesIO, int]:
    import pypdfium2

    try:
        with pypdfium2.PdfDocument(data) as document:
            _validate_page(number, len(document))
            page, raster = document[number - 1], BytesIO()
            page.render(scale=PDF_SIDE / max(page.get_size())).to_pil().save(raster, "BMP")
            return raster, len(document)
    except pypdfium2.PdfiumError as error:
        raise InputError(f"the PDF is corrupt or encrypted ({error})") from None


def _render_svg(data: bytes) -> BytesIO:
    import resvg_py

    try:
        return BytesIO(
            resvg_py.svg_to_bytes(
                data.decode("utf-8-sig", "replace"), width=SVG_SIDE, height=SVG_SIDE, dpi=96
            )
        )
    except ValueError as error:
        raise InputError(f"not a valid SVG drawing ({error})") from None


def _extract_frame(data: bytes, number: int) -> BytesIO:
    from PIL import Image

    with Image.open(BytesIO(data), formats=FORMATS) as image:
        image.seek(number - 1)
        image.save(raster := BytesIO(), "TIFF", compression="raw")
    return raster
