"""Read, resize and encode images."""

import io
from functools import lru_cache

import numpy as np
from PIL import Image, ImageOps

from moonyard.assets.file_limits import TooLarge, file_state
from moonyard.errors import MoonyardError

MAX_PIXELS = 8192**2
TOO_LARGE = f"an image is over the limit of {MAX_PIXELS:,} pixels. Scale it down."


def png(image: Image.Image | np.ndarray, compression: int = 3) -> bytes:
    picture = image if isinstance(image, Image.Image) else Image.fromarray(image)
    picture.save(buffer := io.BytesIO(), "PNG", compress_level=compression)
    return buffer.getvalue()


def read_image(path: str) -> Image.Image:
    """Read a user's image as RGBA. Raise MoonyardError if it is unreadable or too large."""
    try:
        return _read_image(path, file_state(path))
    except (TooLarge, Image.DecompressionBombError):
        raise MoonyardError(f"{path}: {TOO_LARGE}") from None
    except (OSError, ValueError, SyntaxError) as error:
        reason = getattr(error, "strerror", None) or "it is damaged, or in an unknown format"
        raise MoonyardError(
            f"{path}: cannot be read as an image ({reason}). Use PNG or JPEG."
        ) from None


def to_rgba(image: Image.Image) -> Image.Image:
    _check_size(image)
    if image.mode.startswith("I"):  # Pillow would clip 16 bits to white
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    return image.convert("RGBA")


def resized(image: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """Return a resized copy of a uint8 image [row, column, channel]."""
    return np.array(Image.fromarray(image).resize((columns, rows), Image.Resampling.BICUBIC))


@lru_cache(8)
def _read_image(path: str, _: tuple[int, int]) -> Image.Image:
    with Image.open(path) as image:
        _check_size(image)
        return to_rgba(ImageOps.exif_transpose(image))


def _check_size(image: Image.Image) -> None:
    """Check the size in the image's header, before any pixel is decoded."""
    if image.width * image.height > MAX_PIXELS:
        raise TooLarge(TOO_LARGE)
