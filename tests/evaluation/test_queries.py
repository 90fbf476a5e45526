import pytest

from rightpack.domain.errors import InputError
from rightpack.evaluation.queries import Query, read_queries


def test_a_list_from_a_spreadsheet_reads_as_a_clean_one(tmp_path):
    text = "Image;Product ID;Case\r\nq\\1.jpg;007 | 8;Several.\r\n;;\r\nq/2.jpg;;unenrolled\r\n"
    (tmp_path / "queries.csv").write_text(text, encoding="utf-8-sig")
    first, second = Query(tmp_path / "q/1.jpg", ("007", "8"), "several"), Query(tmp_path / "q/2.jpg", (), "unenrolled")
    assert read_queries(tmp_path) == [first, second]
    assert read_queries(tmp_path, limit=1) == [first]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("image,product_id,case\n", "lists no pictures"),
        ("image,case\n1.jpg,clean\n", "product_id"),
        ("image,product_id,case\n1.jpg,A,clean\n,A,clean\n", "row 3: image is empty"),
    ],
)
def test_a_bad_list_is_refused_with_the_cause(tmp_path, text, message):
    (tmp_path / "queries.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_queries(tmp_path)
