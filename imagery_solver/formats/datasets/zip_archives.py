"""Reading a .zip archive in constant memory.

`ZipFile` keeps about 600 bytes per member in every process, and the official downloads have some 150,000
members. This module streams the central directory, and uses `zipfile` only to decompress.
"""

import os
import struct
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from ...errors import InputError
from .items import Entry

_ZIP_END = struct.Struct("<4s8xLL2x")
_ZIP64_END = struct.Struct("<4s36xQQ")
_ZIP_ENTRY = struct.Struct("<4s4xHH4xLLLHHH8xL")
_ZIP_HEADER = struct.Struct("<4s22xHH")
_ZIP_ENCRYPTED, _ZIP64_SENTINEL = 0x1, 0xFFFFFFFF


def iterate_zip_entries(path: Path) -> Iterator[Entry]:
    """Yield the members in the central directory of the archive at `path`."""
    with path.open("rb") as file:
        size, start = _locate_central_directory(file)
        file.seek(start)
        while file.tell() < start + size:
            signature, flags, compression, checksum, compressed_size, file_size, *lengths, position = (
                _ZIP_ENTRY.unpack(file.read(_ZIP_ENTRY.size))
            )
            if signature != b"PK\1\2":
                raise zipfile.BadZipFile("its directory is unreadable")
            if flags & _ZIP_ENCRYPTED:
                raise InputError(f"{path}: the archive has a password; unpack it first")
            name, extra, _ = (file.read(length) for length in lengths)
            file_size, compressed_size, position = _apply_zip64_fields(
                [file_size, compressed_size, position], extra
            )
            text = _decode_name(name).replace("\\", "/")
            if not text.endswith("/"):
                yield Entry(text, file_size, position, checksum, compressed_size, compression)


def _decode_name(name: bytes) -> str:
    """Decode a member's `name`. macOS and Info-ZIP write UTF-8 without setting the flag for it."""
    try:
        return name.decode()
    except UnicodeDecodeError:
        return name.decode("cp437")


def _locate_central_directory(file: BinaryIO) -> tuple[int, int]:
    """Return the size and byte offset of the central directory."""
    file.seek(max(0, file.seek(0, os.SEEK_END) - (1 << 17)))
    tail = file.read()
    if (end := tail.rfind(b"PK\5\6")) < 0:
        raise zipfile.BadZipFile("its directory is missing")
    if tail[end - 20 : end - 16] == b"PK\6\7":
        return _ZIP64_END.unpack_from(tail, tail.rfind(b"PK\6\6", 0, end))[1:]
    return _ZIP_END.unpack_from(tail, end)[1:]


def _apply_zip64_fields(numbers: list[int], extra: bytes) -> list[int]:
    """Replace the numbers that overflowed 32 bits by those of the ZIP64 extra field."""
    while len(extra) >= 4:
        tag, length = struct.unpack_from("<HH", extra)
        if tag == 1:
            zip64_values = iter(struct.unpack_from(f"<{length // 8}Q", extra, 4))
            return [next(zip64_values, number) if number == _ZIP64_SENTINEL else number for number in numbers]
        extra = extra[4 + length :]
    return numbers


def read_zip_member(path: str, entry: Entry) -> bytes:
    info = zipfile.ZipInfo(entry.name)
    info.file_size, info.compress_size, info.compress_type = (
        entry.size,
        entry.compressed_size,
        entry.compression,
    )
    info.CRC = entry.checksum or 0
    with open(path, "rb") as file:
        file.seek(entry.position)
        _, *lengths = _ZIP_HEADER.unpack(file.read(_ZIP_HEADER.size))
        file.seek(sum(lengths), os.SEEK_CUR)
        return zipfile.ZipExtFile(file, "r", info).read()
