"""Decode files, Pillow images and arrays to opaque uint8 pixels."""

from collections.abc import Sequence
from contextlib import suppress
from io import BytesIO
from os import PathLike
from typing import IO, TYPE_CHECKING, Any, NamedTuple, TypeAlias, Union

import cv2
import numpy as np

from ..errors import InputError
from ..limits import MAX_IMAGE_PIXELS, MIN_PANEL_SIDE
from .arrays import limit_image_size, to_rgb
from .colormaps import invert_colormap

if TYPE_CHECKING:
    from PIL.Image import Image

FileSource: TypeAlias = str | PathLike[str] | bytes | IO[bytes]
ImageSource: TypeAlias = Union[np.ndarray, "Image", FileSource]

FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP", "PPM", "AVIF")
FULL_SCALES = tuple(2**bits - 1 for bits in (1, 8, 10, 12, 14, 16))  # candidate values of white
OVERSHOOT = 0.2  # of full scale: how far resampling may push floats out of range
MIN_LIGHT_LEVEL = 200  # a foreground that is nowhere darker, on transparency, was made for a dark page
TIFF_MIN_IS_WHITE = 0  # a value of the PhotometricInterpretation tag
_DECODER_ERRORS = (OSError, SyntaxError, ValueError, TypeError, EOFError, RuntimeError)


class DecodedImage(NamedTuple):
    """One image, with the alternative interpretations that only its whole problem can decide between."""

    pixels: np.ndarray  # uint8, composited on white
    source_dtype: np.dtype
    full_scale: int  # the source value that was mapped to 255
    has_dark_on_transparent: bool
    negative: np.ndarray | None  # for a light foreground on transparency: inverted, then composited
    colormap_levels: np.ndarray | None


def load_image(source: ImageSource) -> np.ndarray:
    """Return `source` as contiguous uint8, shape (H, W) or RGB (H, W, 3), composited on white."""
    return resolve_encoding([decode_image(source)])[0][0]


def decode_image(source: ImageSource, max_side: int = MAX_IMAGE_PIXELS) -> DecodedImage:
    """Decode `source`, downsampled so that neither its height nor its width exceeds `max_side`."""
    if not isinstance(source, str | PathLike | bytes) and not hasattr(source, "read"):
        return _decode_array(_convert_pillow(source) if hasattr(source, "getexif") else source, max_side)

    from PIL import Image, UnidentifiedImageError

    try:
        with _open_image(source) as image:
            array = _convert_pillow(image)
        return _decode_array(array, max_side)
    except InputError as error:
        message = str(error)
    except UnidentifiedImageError:
        message = "not a PNG, JPEG, GIF, BMP, TIFF, WebP or AVIF image"
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        message = f"the image is over the limit of {MAX_IMAGE_PIXELS:,} pixels"
    except _DECODER_ERRORS as error:
        message = getattr(error, "strerror", None) or f"the image is corrupt or truncated ({error})"
    raise InputError(f"{get_file_name(source)}: {message}")


def resolve_encoding(images: Sequence[DecodedImage]) -> tuple[list[np.ndarray], bool]:
    """Return the pixels of one problem's `images`, and whether their foreground was inverted.

    The value range (per source dtype), the polarity on transparency and the colormap are each decided
    once for all of `images`.
    """
    levels = [image.colormap_levels for image in images if image.colormap_levels is not None]
    if len(levels) == len(images):
        return levels, False
    use_negatives = not any(image.has_dark_on_transparent for image in images)
    full_scales = dict(
        sorted(((image.source_dtype, image.full_scale) for image in images), key=lambda p: p[1])
    )
    resolved = []
    for image in images:
        pixels = image.negative if use_negatives and image.negative is not None else image.pixels
        gain = image.full_scale / full_scales[image.source_dtype]
        is_final = gain == 1 or image.full_scale == 1  # a mask or unit floats may accompany any range
        resolved.append(pixels if is_final else cv2.convertScaleAbs(pixels, alpha=gain))
    return resolved, use_negatives and any(image.negative is not None for image in images)


def count_pages(file: FileSource) -> int:
    """Return the number of pages or frames in an image `file` that `decode_image` accepts."""
    with suppress(*_DECODER_ERRORS), _open_image(file) as image:  # later pages may be corrupt
        return getattr(image, "n_frames", 1) if image.format != "MPO" else 1  # MPO: a JPEG with a preview
    return 1


def get_file_name(file: Any) -> str:
    """Return the name of `file` for use in messages."""
    return str(file if isinstance(file, str | PathLike) else getattr(file, "name", "the input"))


def _open_image(file: Any) -> "Image":
    from PIL import Image

    return Image.open(BytesIO(file) if isinstance(file, bytes) else file, formats=FORMATS)


def _convert_pillow(image: Any) -> np.ndarray:
    from PIL import ExifTags, ImageOps

    _validate_size(image.height, image.width)
    image.load()
    tags = image.getexif()
    if tags.get(ExifTags.Base.Orientation, 1) != 1:
        image = ImageOps.exif_transpose(image)
    if image.mode[0] not in "IF":
        mode = "RGBA" if image.has_transparency_data else "L" if image.mode in ("1", "L") else "RGB"
        return np.asarray(image if image.mode == mode else image.convert(mode))
    # Above 8 bits `convert` clips, and Pillow applies neither min-is-white nor a transparent level.
    array = np.asarray(image)
    if array.dtype.kind == "u" and tags.get(ExifTags.Base.PhotometricInterpretation) == TIFF_MIN_IS_WHITE:
        return ~array
    if "transparency" in image.info:
        return np.dstack([array, (array != image.info["transparency"]) * np.uint16(FULL_SCALES[-1])])
    return array


def _validate_size(height: int, width: int) -> None:
    if height * width > MAX_IMAGE_PIXELS:
        raise InputError(f"{width}x{height} is over the limit of {MAX_IMAGE_PIXELS:,} pixels")
    if min(height, width) < MIN_PANEL_SIDE:
        raise InputError(f"{width}x{height} is too small: expected at least {MIN_PANEL_SIDE} pixels a side")


def _validate_array(values: Any) -> np.ndarray:
    """Return `values` as a numeric array of shape (H, W), or (H, W, C) with 2 to 4 channels."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError("a panel's rows differ in length") from None
    if array.dtype.kind not in "buif":
        raise InputError(f"expected an array of numbers, a Pillow image or a path, got {values!r:.40}")
    if array.ndim == 3 and array.shape[0] <= 4 < array.shape[2]:  # channels first, as in PyTorch
        array = np.moveaxis(array, 0, 2)
    if array.ndim != 2 and (array.ndim != 3 or not 1 <= array.shape[2] <= 4):
        raise InputError(
            f"expected a panel of shape (height, width) with up to 4 channels, got {array.shape}"
        )
    _validate_size(*array.shape[:2])
    return array[..., 0] if array.shape[2:] == (1,) else array


def _decode_array(values: Any, max_side: int) -> DecodedImage:
    array = _validate_array(values)
    full_scale = _infer_full_scale(array)
    if full_scale == 255 and array.dtype.kind != "f":
        pixels = np.ascontiguousarray(array, np.uint8)
    else:
        scaled = np.multiply(array, 255 / full_scale, dtype=np.float32, order="C")
        pixels = np.rint(scaled.clip(0, 255, out=scaled), out=scaled).astype(np.uint8)
    has_dark, negative = False, None
    if pixels.shape[2:] in ((2,), (4,)):
        pixels, has_dark, negative = _remove_alpha(pixels)
    pixels, levels = limit_image_size(pixels, max_side), invert_colormap(pixels)
    negative, levels = (None if a is None else limit_image_size(a, max_side) for a in (negative, levels))
    return DecodedImage(pixels, array.dtype, full_scale, has_dark, negative, levels)


def _infer_full_scale(array: np.ndarray) -> int:
    """Return the smallest of FULL_SCALES that contains the values of `array`."""
    low, high = float(array.min()), float(array.max())
    tolerance = OVERSHOOT if array.dtype.kind == "f" else 0
    for full_scale in FULL_SCALES:
        if -tolerance * max(high, 1) <= low and high <= (1 + tolerance) * full_scale:
            return full_scale
    raise InputError(f"expected pixel values within 0..1, 0..255 or 0..65535, got {low:g} to {high:g}")


def _remove_alpha(array: np.ndarray) -> tuple[np.ndarray, bool, np.ndarray | None]:
    """Return the `pixels`, `has_dark_on_transparent` and `negative` of a uint8 LA or RGBA `array`."""
    alpha = cv2.extractChannel(array, array.shape[2] - 1)
    colour = cv2.cvtColor(array, cv2.COLOR_RGBA2RGB) if array.shape[2] == 4 else cv2.extractChannel(array, 0)
    if alpha.min() == 255:
        return colour, False, None
    weights = to_rgb(alpha) if colour.ndim == 3 else alpha
    pixels = ~cv2.multiply(~colour, weights, scale=1 / 255)
    opaque = cv2.compare(alpha, 127, cv2.CMP_GT)
    if not opaque.any() or np.count_nonzero(opaque[[0, -1]]) >= opaque.shape[1]:
        return pixels, False, None  # blank, or with a background of its own
    if any(cv2.minMaxLoc(channel, opaque)[0] <= MIN_LIGHT_LEVEL for channel in cv2.split(colour)):
        return pixels, True, None
    return pixels, False, ~cv2.multiply(colour, weights, scale=1 / 255)
