"""RAVEN and PGM files: an `image` array of eight context panels and then the choices."""

import zlib
from io import BytesIO
from math import prod
from zipfile import BadZipFile, ZipFile

import numpy as np
from numpy.lib import format as npy

from ..errors import InputError
from ..images.decoding import FileSource, get_file_name
from ..limits import MAX_UNPACKED_BYTES
from ..problems import MatrixProblem

CONTEXT_PANELS = 8
PANEL_COUNT, MAX_PANEL_COUNT = 16, 24


def read_npz(file: FileSource) -> MatrixProblem:
    """Return the problem in a RAVEN or PGM file. Only its `image` array is read."""
    image = read_array(file, "image")
    try:
        panels = _split_panels(image)
        return MatrixProblem(panels[:CONTEXT_PANELS], panels[CONTEXT_PANELS:])
    except InputError as error:
        raise InputError(f"{get_file_name(file)}: {error}") from None


def _split_panels(image: np.ndarray) -> np.ndarray:
    """Return the context panels and choices in `image`, along the first axis."""
    if image.ndim == 3 and image.shape[2] == PANEL_COUNT and min(image.shape[:2]) > MAX_PANEL_COUNT:
        # PGM declares the panel axis last but stores it first. Other writers really store it last.
        is_last = _is_panel_axis_last(image)
        return np.moveaxis(image, 2, 0).copy() if is_last else image.reshape(PANEL_COUNT, *image.shape[:2])
    if image.ndim not in (3, 4) or not CONTEXT_PANELS <= len(image) <= MAX_PANEL_COUNT or not image.size:
        raise InputError(
            f"`image` has shape {image.shape}: expected RAVEN's (16, height, width) or PGM's (160, 160, 16)"
        )
    if len(image) == PANEL_COUNT + 1:
        if (image[CONTEXT_PANELS] != image[CONTEXT_PANELS, 0, 0]).any():
            raise InputError(
                "`image` has 17 panels, and the ninth may be the missing cell or a choice: expected 8 "
                "context panels and 8 choices; for 9 choices, pass the arrays to MatrixProblem"
            )
        return np.delete(image, CONTEXT_PANELS, axis=0)  # a blank placeholder for the missing cell
    return image


def _is_panel_axis_last(image: np.ndarray) -> bool:
    """Return whether adjacent pixels of `image`, shape (H, W, 16), agree more often with that axis order."""
    values, width = image.ravel(), image.shape[1]

    def count_differences(pixel_stride: int) -> int:
        lags = pixel_stride, pixel_stride * width
        return sum(int(np.count_nonzero(values[lag:] != values[:-lag])) for lag in lags)

    return count_differences(PANEL_COUNT) < count_differences(1)


def read_array(file: FileSource, name: str) -> np.ndarray:
    """Return the array `name` of an .npz `file`. Its size is checked first, and nothing is unpickled."""
    try:
        with ZipFile(BytesIO(file) if isinstance(file, bytes) else file) as archive:
            if f"{name}.npy" not in archive.namelist():
                raise InputError(f"no `{name}` array, so it is not a RAVEN or PGM file")
            with archive.open(f"{name}.npy") as member:
                is_v1 = npy.read_magic(member) == (1, 0)
                shape, _, dtype = (npy.read_array_header_1_0 if is_v1 else npy.read_array_header_2_0)(member)
                if dtype.hasobject:
                    raise InputError(f"`{name}` holds pickled objects, which could run code and are not read")
                if (size := prod(shape) * dtype.itemsize) > MAX_UNPACKED_BYTES:
                    raise InputError(
                        f"`{name}` unpacks to {size:,} bytes, over the limit of {MAX_UNPACKED_BYTES:,}"
                    )
                member.seek(0)
                return npy.read_array(member, allow_pickle=False)
    except InputError as error:
        message = str(error)
    except (BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError) as error:
        message = getattr(error, "strerror", None) or f"the .npz file is corrupt or truncated ({error})"
    raise InputError(f"{get_file_name(file)}: {message}")
