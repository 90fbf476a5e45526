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
from rightpack.domain.picture import Picture
from rightpack.files import read_file

MAX_MEGAPIXELS = 100
MAX_FILE_MB = 320  # an uncompressed picture of that many pixels
IMAGE_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".tif", ".tiff", ".bmp", ".heic", ".heif"}
)

_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "HEIF")
_SIGNATURES = (b"\xff\xd8", b"\x89PNG", b"RIFF", b"II*\0", b"MM\0*")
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
        image.load()
        ImageOps.exif_transpose(image, in_place=True)
        return np.array(_as_srgb(image))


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


def _is_image(file: Path, folder: Path) -> bool:
    hidden = any(part.startswith(".") for part in file.relative_to(folder).parts)
    return file.suffix.lower() in IMAGE_SUFFIXES and not hidden and not file.is_dir()


@contextmanager
def open_image(data: bytes, name: str) -> Iterator[Image.Image]:
    """Reads only the header. What a decoder raises inside the block becomes an InputError."""
    if not data:
        raise InputError(f"{name} is empty")
    too_large = InputError(f"{name} is too large: the limit is {MAX_MEGAPIXELS} megapixels")
    try:
        with Image.open(io.BytesIO(data), formats=_FORMATS) as image:
            if image.width * image.height > MAX_MEGAPIXELS * 1_000_000:
                raise too_large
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
        image = _deep_grey_as_8_bit(image)
    elif image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("RGB")
    if profile and image.mode in ("RGB", "CMYK"):
        with suppress(OSError, ImageCms.PyCMSError):  # as viewers do, pass over a profile that does not fit
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            if "sRGB" not in ImageCms.getProfileDescription(source):
                image = ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), image.mode, "RGB").apply(image)
    return image if image.mode == "RGB" else image.convert("RGB")


def _deep_grey_as_8_bit(image: Image.Image) -> Image.Image:
    """Pillow's own conversion clips at 255. Cameras put 10 or 12 bits into 16-bit files, so the range is inferred."""
    levels = np.nan_to_num(np.asarray(image, np.float32))
    brightest = float(levels.max())
    white = next((white for white in (1, 255, 1023, 4095, 65535) if brightest <= white), brightest)
    return Image.fromarray(np.rint(levels.clip(0) * (255 / white)).astype(np.uint8))
