import pytest

import mvgraph


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *[
            ("IFN-\N{GREEK SMALL LETTER GAMMA}", codec)
            for codec in ("utf-8", "utf-8-sig", "utf-16")
        ],
        *[("Größe", codec) for codec in ("utf-8", "cp1252")],
    ],
)
def test_column_names_are_decoded(name, encoding, tmp_path):
    (tmp_path / "a.csv").write_text(f"id,{name},b\ns1,1.5,2\ns2,3.5,4\ns3,0.5,7\n", encoding)
    assert mvgraph.load(tmp_path).columns == [[name, "b"]]
