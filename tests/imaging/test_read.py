import io
import struct
import zlib
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms, TiffImagePlugin

from rightpack import InputError
from rightpack.imaging.clean import clean_photo, media_type
from rightpack.imaging.read import decode_picture, find_images, read_picture

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::PIL.Image.DecompressionBombWarning")

ORIENTATION = ExifTags.Base.Orientation
PATCHES = np.array([[(200, 30, 30), (30, 200, 30), (30, 30, 200)], [(255, 255, 255), (20, 20, 20), (220, 200, 40)]])
PICTURE = PATCHES.astype(np.uint8).repeat(32, 0).repeat(32, 1)
IMAGE = Image.fromarray(PICTURE)
HEIC = Path(__file__).with_name("patches.heic")  # PICTURE, stored on its side
UNDO_ORIENTATION = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def saved(image, kind, **options):
    image.save(buffer := io.BytesIO(), kind, **options)
    return buffer.getvalue()


def turned(kind, orientation, **options):
    exif = Image.Exif()
    exif[ORIENTATION] = orientation
    return saved(IMAGE.transpose(UNDO_ORIENTATION[orientation]), kind, exif=exif, **options)


def with_clear_white():
    alpha = np.where((PICTURE == 255).all(axis=2), 0, 255).astype(np.uint8)
    return Image.fromarray(np.dstack([PICTURE * (alpha[..., None] > 0), alpha]))


def with_swapped_primaries():
    """Pixels and profile both have red and blue swapped, so only a reader that applies the profile sees PICTURE."""
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    profile = profile.replace(b"rXYZ", b"????").replace(b"bXYZ", b"rXYZ").replace(b"????", b"bXYZ")
    profile = profile.replace("sRGB".encode("utf-16-be"), "sBGR".encode("utf-16-be"))
    return saved(Image.fromarray(PICTURE[..., ::-1]), "JPEG", icc_profile=profile)


FORMS = {
    **{kind: saved(IMAGE, kind) for kind in ("JPEG", "PNG", "WEBP", "TIFF", "BMP")},
    **{f"JPEG turned {number}": turned("JPEG", number) for number in UNDO_ORIENTATION},
    **{f"{kind} turned": turned(kind, 6) for kind in ("PNG", "WEBP", "TIFF")},
    "HEIC": HEIC.read_bytes(),
    "progressive": saved(IMAGE, "JPEG", progressive=True, restart_marker_blocks=2),
    "two pictures": saved(IMAGE, "MPO", save_all=True, append_images=[IMAGE.rotate(180)]),
    "CMYK JPEG": saved(IMAGE.convert("CMYK"), "JPEG"),
    "CMYK TIFF": saved(IMAGE.convert("CMYK"), "TIFF"),
    "palette": saved(IMAGE.quantize(), "PNG"),
    "alpha": saved(with_clear_white(), "PNG"),
    "colour profile": with_swapped_primaries(),
    "broken profile": saved(IMAGE, "JPEG", icc_profile=b"nonsense"),
    "16-bit PNG": cv2.imencode(".png", PICTURE[..., ::-1].astype(np.uint16) * 257)[1].tobytes(),
    "16-bit TIFF": cv2.imencode(".tif", PICTURE[..., ::-1].astype(np.uint16) * 257)[1].tobytes(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_upright_picture(form):
    picture = decode_picture(FORMS[form], form)
    assert (picture.shape, picture.dtype, picture.flags.writeable) == (PICTURE.shape, np.uint8, True)
    assert np.abs(picture[16::32, 16::32] - PATCHES).max() <= 6


@pytest.mark.parametrize("form", FORMS)
def test_a_cleaned_photo_has_the_same_pixels_and_stays_as_it_is(form):
    photo = clean_photo(FORMS[form], form)
    assert np.array_equal(decode_picture(photo.data, form), decode_picture(FORMS[form], form))
    assert clean_photo(photo.data, form) == photo
    assert media_type(photo.data) == Image.open(io.BytesIO(photo.data)).get_format_mimetype()


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
@pytest.mark.parametrize("channels", [3, 4])
def test_colour_that_uses_part_of_16_bits(suffix, bits, channels):
    with_alpha = np.dstack([PICTURE[..., ::-1], np.full(PICTURE.shape[:2], 255)])
    levels = np.rint(with_alpha[..., :channels] * ((2**bits - 1) / 255)).astype(np.uint16)
    assert np.array_equal(decode_picture(cv2.imencode(suffix, levels)[1].tobytes(), suffix), PICTURE)


def test_16_bit_colour_in_separate_planes_is_refused_and_never_scrambled():
    planes = (PICTURE.transpose(2, 0, 1).astype("<u2") * 16).tobytes()
    size = len(planes) // 3
    tags = TiffImagePlugin.ImageFileDirectory_v2()
    tags.update({256: 96, 257: 64, 258: (16,) * 3, 259: 1, 262: 2, 277: 3, 278: 64, 284: 2})
    tags.update({273: (0, size, 2 * size), 279: (size,) * 3})
    file = io.BytesIO()
    tags.save(file)
    with pytest.raises(InputError, match="16-bit colour"):
        decode_picture(file.getvalue() + planes, "planes")


@pytest.mark.parametrize("orientation", UNDO_ORIENTATION)
def test_colour_of_12_bits_is_turned_upright_once(orientation):
    stored = np.array(IMAGE.transpose(UNDO_ORIENTATION[orientation]))
    png = cv2.imencode(".png", np.rint(stored[..., ::-1] * (4095 / 255)).astype(np.uint16))[1].tobytes()
    exif = Image.Exif()
    exif[ORIENTATION] = orientation
    chunk = b"eXIf" + exif.tobytes().removeprefix(b"Exif\0\0")
    png = png[:33] + struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) + png[33:]
    assert np.array_equal(decode_picture(png, "turned"), PICTURE)


@pytest.mark.parametrize(
    ("kind", "white"), [("PNG", 16383), ("PNG", 255), ("PNG", 65535), ("TIFF", 65535), ("TIFF", 4095)]
)
def test_grey_of_any_depth(kind, white):
    grey = np.array(IMAGE.convert("L"))
    levels = np.rint(grey * (white / 255)).astype(np.uint8 if white == 255 else np.uint16)
    assert np.array_equal(decode_picture(saved(Image.fromarray(levels), kind), kind), np.dstack([grey] * 3))


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
def test_a_cleaned_photo_keeps_nothing_personal(kind):
    exif = Image.Exif()
    exif[ORIENTATION], exif[ExifTags.Base.Artist] = 6, "SECRET"
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSMapDatum: "SECRET"}
    data = saved(IMAGE, kind, exif=exif.tobytes(), xmp=b"<x>SECRET</x>", comment="SECRET")
    assert b"SECRET" in data
    cleaned = clean_photo(data + data, kind).data  # phones append further pictures, with their own metadata
    assert b"SECRET" not in cleaned
    assert set(Image.open(io.BytesIO(cleaned)).getexif()) <= {ORIENTATION}


@pytest.mark.parametrize("form", ["JPEG", "progressive", "PNG", "WEBP", "TIFF", "BMP", "HEIC"])
@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_a_file_that_is_cut_short_is_named(form, share):
    with pytest.raises(InputError, match=r"^photo is cut short"):
        decode_picture(FORMS[form][: int(len(FORMS[form]) * share)], "photo")


@pytest.mark.parametrize("form", ["JPEG turned 6", "PNG", "WEBP", "TIFF", "BMP", "HEIC"])
def test_damage_gives_a_picture_or_a_plain_error(form):
    random = np.random.default_rng(0)
    for _ in range(40):
        data = np.frombuffer(FORMS[form], np.uint8).copy()
        data[random.integers(0, min(len(data), 400), 2)] ^= np.uint8(1 << random.integers(0, 4))
        try:
            assert decode_picture(clean_photo(data.tobytes(), "photo").data, "photo").shape[2] == 3
        except InputError as error:
            assert str(error).startswith("photo is ")


@pytest.mark.parametrize(
    ("width", "height", "bits", "cause"),
    [
        (10_001, 10_001, 8, "limit is 100 megapixels"),
        (60_000, 60_000, 8, "limit is 100 megapixels"),
        (2_000_000, 1, 8, "limit for a side"),
        (70_000, 100, 8, "limit for a side"),
        (1, 30_000, 8, "too narrow"),
        (9_950, 9_950, 16, "limit is 50 megapixels"),
    ],
)
def test_an_unwieldy_size_is_refused_from_the_header(width, height, bits, cause):
    header = b"IHDR" + struct.pack(">2I5B", width, height, bits, 6, 0, 0, 0)
    data = FORMS["PNG"][:12] + header + struct.pack(">I", zlib.crc32(header)) + FORMS["PNG"][33:]
    with pytest.raises(InputError, match=cause):
        decode_picture(data, "photo")


def test_files_that_hold_no_picture(tmp_path):
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "text.jpg").write_text("Dear colleague")
    for name, cause in {"empty.jpg": "is empty", "text.jpg": "is not an image", "gone.jpg": "does not exist"}.items():
        with pytest.raises(InputError, match=f"{name} {cause}"):
            read_picture(tmp_path / name)


def test_a_folder_stands_for_its_images(tmp_path):
    for name in ("b.JPG", "棚/錠剤.Heic", "._b.JPG", ".thumbnails/b.png", "notes.txt", "none/notes.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(FORMS["JPEG"])
    found = find_images([tmp_path, tmp_path / "none"])
    assert found == [tmp_path / "b.JPG", tmp_path / "棚/錠剤.Heic", tmp_path / "none"]
    assert read_picture(found[1]).shape == PICTURE.shape
