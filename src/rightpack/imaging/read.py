"""Image files in, upright sRGB pictures out."""

import io
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import cv2
import numpy as np
from pi_heif import register_heif_opener
from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError

from rightpack.domain.errors import InputError
from rightpack.domain.picture import Array, Picture
from rightpack.files import read_file

MAX_VIEWS = 50
MAX_MEGAPIXELS = 100
MAX_DEEP_MEGAPIXELS = 50  # with more than 8 bits to a colour, which take that much more memory
MAX_SIDE_PX = 32_000  # OpenCV's warps count in 16 bits
MAX_ASPECT = 100  # the longer side over the shorter
MAX_FILE_MB = 320  # an uncompressed picture of that many pixels
IMAGE_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".tif", ".tiff", ".bmp", ".heic", ".heif"}
)

_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "HEIF")
_SIGNATURES = (b"\xff\xd8", b"\x89PNG", b"RIFF", b"II*\0", b"MM\0*")
_WHITES = (1, 255, 1023, 4095, 16383, 65535)  # of fractions, and of 8, 10, 12, 14 and 16 bits
_PNG_DEPTH_AT = 24  # in the IHDR chunk, which comes first
_TURNS = {3: cv2.ROTATE_180, 6: cv2.ROTATE_90_CLOCKWISE, 8: cv2.ROTATE_90_COUNTERCLOCKWISE}  # by EXIF orientation

register_heif_opener(thumbnails=False)
# Pillow warns of sizes that are checked here, and of damaged metadata that is not used.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.")


def read_picture(path: Path | str) -> Picture:
    return decode_picture(read_image_file(path), str(path))


def read_image_file(path: Path | str) -> bytes:
    return read_file(Path(path), MAX_FILE_MB)


def decode_picture(data: bytes, name: str) -> Picture:
    """`name` is what an error calls the file. Of several pages or frames, the first is taken."""
    with open_image(data, name) as image:
        if (picture := _decode_plain_jpeg(image, data)) is not None:
            return picture
        is_deep = _has_16_bit_colour(image, data)
        image.load()
        ImageOps.exif_transpose(image, in_place=True)
        return np.array(_as_srgb(_with_low_bits(image, data, name) if is_deep else image))


def encode_jpeg(picture: Picture, quality: int = 90) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(picture).save(buffer, "JPEG", quality=quality)
    return buffer.getvalue()


def find_images(paths: Iterable[Path]) -> list[Path]:
    """A folder stands for the images in and below it, by name. One with none stays, to be reported when read."""
    found: list[Path] = []
    for path in paths:
        inside = sorted(file for file in path.rglob("*") if _is_image(file, path)) if path.is_dir() else []
        found += inside or [path]
    return found


def views_in(folder: Path) -> list[Path]:
    """The pictures of one pack, in the order of their names. A file stands for itself."""
    if (images := find_images([folder])) == [folder] and folder.is_dir():
        raise InputError(f"{folder} holds no picture")
    if len(images) > MAX_VIEWS:
        raise InputError(f"{folder} holds {len(images)} pictures, and one pack may have {MAX_VIEWS} at most")
    return images


def _is_image(file: Path, folder: Path) -> bool:
    hidden = any(part.startswith(".") for part in file.relative_to(folder).parts)
    return file.suffix.lower() in IMAGE_SUFFIXES and not hidden and not file.is_dir()


@contextmanager
def open_image(data: bytes, name: str) -> Iterator[Image.Image]:
    """The image with only its header read. What a decoder raises inside the block becomes an InputError."""
    if not data:
        raise InputError(f"{name} is empty")
    too_large = InputError(f"{name} is too large: the limit is {MAX_MEGAPIXELS} megapixels")
    try:
        with Image.open(io.BytesIO(data), formats=_FORMATS) as image:
            if image.width * image.height > MAX_MEGAPIXELS * 1_000_000:
                raise too_large
            _refuse_unwieldy(image, data, name)
            yield image
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        if data.startswith(_SIGNATURES) or data[4:11] == b"ftyphei":
            raise InputError(f"{name} is cut short or damaged: its header cannot be read") from None
        raise InputError(f"{name} is not an image: expected JPEG, PNG, WebP, TIFF, BMP or HEIC") from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError) as error:
        if "truncated" in str(error).lower():
            raise InputError(f"{name} is cut short: the file ends before the picture's last row") from None
        raise InputError(f"{name} is cut short or damaged: {str(error).strip()}") from None


def _refuse_unwieldy(image: Image.Image, data: bytes, name: str) -> None:
    size = f"{image.width:,} x {image.height:,} pixels"
    if max(image.size) > MAX_SIDE_PX:
        raise InputError(f"{name} is too large: it has {size}, and the limit for a side is {MAX_SIDE_PX:,}")
    if max(image.size) > MAX_ASPECT * min(image.size):
        raise InputError(f"{name} is too narrow: it has {size}, and one side may be {MAX_ASPECT} times the other")
    if image.width * image.height > MAX_DEEP_MEGAPIXELS * 1_000_000 and (
        image.mode.startswith(("I", "F")) or _has_16_bit_colour(image, data)
    ):
        raise InputError(f"{name} is too large: with more than 8 bits, the limit is {MAX_DEEP_MEGAPIXELS} megapixels")


def _decode_plain_jpeg(image: Image.Image, data: bytes) -> Picture | None:
    """The common case: OpenCV gives the same pixels as Pillow, with fewer copies. None for anything else."""
    # Some versions of OpenCV fill in the rows of a file that is cut short.
    if image.format != "JPEG" or image.mode != "RGB" or "icc_profile" in image.info or not data.endswith(b"\xff\xd9"):
        return None
    orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
    if orientation != 1 and orientation not in _TURNS:
        return None
    picture = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION)
    return picture if picture is None or orientation == 1 else cv2.rotate(picture, _TURNS[orientation])


def _as_srgb(image: Image.Image) -> Image.Image:
    profile = image.info.get("icc_profile")
    if image.mode.startswith(("I", "F")):
        image = Image.fromarray(_as_8_bit(np.asarray(image)))
    elif image.has_transparency_data:
        clear = image if image.mode == "RGBA" else image.convert("RGBA")
        image = Image.new("RGB", image.size, "white")
        image.paste(clear, mask=clear)
    if profile and image.mode in ("RGB", "CMYK"):
        with suppress(OSError, ImageCms.PyCMSError):  # as viewers do, pass over a profile that does not fit
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            if "sRGB" not in ImageCms.getProfileDescription(source):
                image = ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), image.mode, "RGB").apply(image)
    return image if image.mode == "RGB" else image.convert("RGB")


def _has_16_bit_colour(image: Image.Image, data: bytes) -> bool:
    if image.mode not in ("RGB", "RGBA"):
        return False
    if image.format == "TIFF":
        return 16 in np.ravel(image.getexif().get(ExifTags.Base.BitsPerSample, 8))
    return image.format == "PNG" and data[_PNG_DEPTH_AT] == 16


def _with_low_bits(image: Image.Image, data: bytes, name: str) -> Image.Image:
    """A 16-bit image, read again with all its bits if it needs them.

    Pillow keeps the upper 8, which are nearly black where a camera has filled only the lower 10 to 14.
    """
    # OpenCV scrambles a TIFF that keeps each colour in a plane of its own, and so does Pillow if it is not compressed.
    in_planes = image.getexif().get(ExifTags.Base.PlanarConfiguration) == 2
    if image.info.get("compression") != "raw" and _brightest(image) > _WHITES[-2] >> 8:
        return image
    levels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR_RGB | cv2.IMREAD_ANYDEPTH)
    if in_planes or levels is None or levels.shape[:2] != (image.height, image.width):
        raise InputError(f"{name} has 16-bit colour in a layout that cannot be read: save it as PNG, or with 8 bits")
    whole = Image.fromarray(_as_8_bit(levels))
    del levels
    # A fourth channel that is nowhere opaque is a camera's filler, and no transparency.
    if image.mode == "RGBA" and image.getchannel("A").getextrema()[1] == 255:
        whole.putalpha(image.getchannel("A"))
    whole.info["icc_profile"] = image.info.get("icc_profile")
    return whole


def _brightest(image: Image.Image) -> int:
    return int(np.max(image.getextrema()[:3]))


def _as_8_bit(deep: Array) -> Array:
    """The levels, scaled to 8 bits from the range that they seem to use.

    Pillow's own conversion clips at 255, and cameras put 10 to 14 bits into 16-bit files.
    """
    levels = deep if deep.dtype == np.uint16 else np.nan_to_num(deep.astype(np.float32), copy=False).clip(0)
    brightest = float(levels.max())
    white = next((white for white in _WHITES if brightest <= white), brightest)
    return cv2.convertScaleAbs(levels, alpha=255 / white)
