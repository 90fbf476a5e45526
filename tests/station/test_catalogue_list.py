import unicodedata

import pytest

from rightpack import InputError
from rightpack.station.catalogue.catalogue_list import read_catalogue_list


def listed(folder, image, confined=False):
    (folder / "list.csv").write_text(f"Product ID;Name;Photo\n007;Alpha;{image}\n", encoding="utf-8")
    return read_catalogue_list(folder / "list.csv", confined)


@pytest.mark.parametrize("written", ["Fotos/Müller 錠.JPG", r"Fotos\Müller 錠.JPG", r".\fotos\müller 錠.jpg"])
def test_a_photo_is_found_however_its_path_was_typed(tmp_path, written):
    photo = tmp_path / "Fotos" / unicodedata.normalize("NFD", "Müller 錠.JPG")
    photo.parent.mkdir()
    photo.touch()
    ((row,),) = listed(tmp_path, written).products
    assert (row.product_id, row.image.samefile(photo)) == ("007", True)


@pytest.mark.parametrize("written", ["../a.jpg", r"sub\..\..\a.jpg", "{outside}", r"C:\a.jpg"])
def test_a_confined_list_reaches_nothing_outside_its_folder(tmp_path, written):
    (tmp_path / "a.jpg").touch()
    (tmp_path / "upload").mkdir()
    result = listed(tmp_path / "upload", written.format(outside=tmp_path / "a.jpg"), confined=True)
    assert (result.products, "outside the list's folder" in result.faults[0].cause) == ([], True)


def test_files_sent_without_their_folders_are_found_by_name_unless_it_is_ambiguous(tmp_path):
    for name in ("a.jpg", "1.jpg"):
        (tmp_path / name).touch()
    result = listed(tmp_path, "photos/a.jpg\nB;Beta;b/1.jpg\nC;Gamma;c/1.jpg", confined=True)
    assert [row.image for rows in result.products for row in rows] == [tmp_path / "a.jpg"]
    assert ["several folders" in fault.cause for fault in result.faults] == [True, True]


def test_a_list_with_no_rows_is_an_error(tmp_path):
    (tmp_path / "list.csv").write_text("product_id,name,image\n")
    with pytest.raises(InputError, match="no rows"):
        read_catalogue_list(tmp_path / "list.csv")
