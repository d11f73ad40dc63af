"""Every kind of table, in every form, gives what the clean one does."""

from dataclasses import asdict, is_dataclass

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from tests.experiments.dataset.saving import FORMS, written
from viewchain.experiments.dataset import read_dataset
from viewchain.experiments.dataset.domains import Items, read_languages, read_source, read_values
from viewchain.experiments.dataset.learning import read_learning
from viewchain.experiments.dataset.lexicon import read_lexicon
from viewchain.experiments.dataset.matrices import read_distances, read_matrix
from viewchain.experiments.dataset.view_lists import read_weighted_views
from viewchain.experiments.dataset.views import ViewReader
from viewchain.experiments.dataset.word_list import read_word_list
from viewchain.models import InputError, angle_between

TURNS = Rotation.random(3, rng=0)
A, B, C = (",".join(f"{part:.6f}" for part in view) for view in TURNS.as_quat())
CHIPS = Items("chip", ["1", "2", "3"])


def whole(path):
    data = read_dataset(path.parent)
    return data.memory, data.naming, data.canonical, data.trials


def features(path):
    items, _, values = read_matrix(path)
    return items, values


TABLES = {
    "memory": (
        whole,
        f"object,chain,iteration,qx,qy,qz,qw,participant\ncafé,1,0,{A},\ncafé,1,1,{B},p1\ncafé,2,0,{C},",
    ),
    "naming": (
        whole,
        f"object,view,qx,qy,qz,qw,word\ncafé,7,{A},côté\ncafé,7,{A},upside down\ncafé,8,{B},na",
    ),
    "canonical": (whole, f"object,qx,qy,qz,qw\ncafé,{A}\ncafé,{B}\nvan,{C}"),
    "source of views": (
        lambda path: dict(read_weighted_views(path, ViewReader())),
        f"object,qx,qy,qz,qw,weight\ncafé,{A},0.5\ncafé,{B},2.25",
    ),
    "trials": (
        whole,
        "task,object,kind,status,stimulus_qx,stimulus_qy,stimulus_qz,stimulus_qw,"
        "response_qx,response_qy,response_qz,response_qw,excluded\n"
        f"memory,café,chain,accepted,{A},{B},False\nmemory,café,chain,rejected,{B},{C},False\n"
        f"memory,café,chain,accepted,{C},{A},True\nmemory,café,chain,accepted,,,,,{A},False",
    ),
    "words": (read_word_list, "participant,word\n1,côté\n2,côté\n2,upside down"),
    "lexicon": (
        read_lexicon,
        "word,people,group\ncôté,3,côté\nprofil,2,côté\nhaut,2,en haut\nnice,2,",
    ),
    "learning": (
        read_learning,
        "domain,chain,generation,item,word,trained\n"
        + "\n".join(f"shepard,a,0,{n},{['bé', 'da'][n % 2]},{n < 9}" for n in range(1, 65)),
    ),
    "languages": (
        lambda path: read_languages(path, CHIPS),
        "language,chip,word,count\nfrançais,1,doré,2.5\nfrançais,2,gris,1\nfrançais,3,doré,12",
    ),
    "source": (lambda path: read_source(path, CHIPS), "chip,probability\n2,0.25\n1,0.125\n3,0.625"),
    "salience": (lambda path: read_values(path, CHIPS, "salience"), "chip,salience\n3,1.5\n1,0.25"),
    "features": (features, "item,height in cm,width\nthé,1.5,-2\ntall cup,3,0.25"),
    "distances": (
        read_distances,
        "item,thé,tall cup,7\nthé,0,1.5,2\ntall cup,1.5,0,3.25\n7,2,3.25,0",
    ),
}


def plain(value):
    if is_dataclass(value):
        value = asdict(value)
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    return (1.0 * value).round(5).tolist() if isinstance(value, np.ndarray) else value


def cells(text):
    return [line.split(",") for line in text.splitlines()]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("kind", TABLES)
def test_a_table_reads_the_same(tmp_path, kind, form):
    (read, text), path = TABLES[kind], tmp_path / f"{kind}.csv"
    path.write_text(text, "utf-8")
    clean = plain(read(path))
    assert any(map(str.isdigit, str(clean))) or "é" in str(clean)
    path.write_bytes(FORMS[form](cells(text)))
    if kind == "lexicon" and form in ("windows-1252", "german excel"):  # Participants read it.
        with pytest.raises(InputError, match="save it as UTF-8"):
            read(path)
    else:
        assert plain(read(path)) == clean


@pytest.mark.parametrize("heading", ["", "Row", None])
def test_a_matrix_may_have_its_items_as_row_names(tmp_path, heading):
    rows, path = cells(TABLES["distances"][1]), tmp_path / "d.csv"
    rows[0][:1] = [] if heading is None else [heading]
    path.write_bytes(b"Distance of each item\n" + written(rows))
    items, distances = read_distances(path)
    assert (items.names, distances[1].tolist()) == (["thé", "tall cup", "7"], [1.5, 0, 3.25])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("item,-1,1\n-1,0,1.200\n1,950.5,0", 1.2),
        ("item;-0,5;0,5\n-0,5;0;1,200\n0,5;950,5;0", 1.2),
        ('item,a,b\na,0,"1,200"\nb,950,0', None),
        ("item;a;b\na;0;1.200\nb;950,5;0", None),
    ],
)
def test_three_decimals_are_told_from_thousands_or_refused(tmp_path, text, expected):
    (tmp_path / "d.csv").write_text(text)
    if expected:
        assert read_distances(tmp_path / "d.csv")[1][0, 1] == expected
    else:
        with pytest.raises(InputError, match=r"line 2: .*thousands separator"):
            read_distances(tmp_path / "d.csv")


def angles():
    """The camera goes round and up, and then the picture turns."""
    minus_azimuth, elevation, roll = TURNS.as_euler("yxz", degrees=True).T
    return np.column_stack([-minus_azimuth, elevation, roll])


VIEWS = [
    (None, "qx qy qz qw", TURNS.as_quat()),
    (None, "qw qx qy qz", TURNS.as_quat(scalar_first=True)),
    ("wxyz", "qw qx qy qz", TURNS.as_quat(scalar_first=True)),
    ("wxyz", "q0 q1 q2 q3", TURNS.as_quat(scalar_first=True)),
    ("wxyz", "q_1 q_2 q_3 q_4", TURNS.as_quat(scalar_first=True)),
    ("xyzw", "x y z w", TURNS.as_quat()),
    ("matrix", "r11 r12 r13 r21 r22 r23 r31 r32 r33", TURNS.as_matrix().reshape(3, 9)),
    ("degrees", "azimuth elevation roll", angles()),
    ("radians", "azimuth elevation roll", np.radians(angles())),
]


def read_views(folder, convention, header, values, save=written):
    """As memory, naming and canonical views, rounded to three places."""
    for file, columns in (
        ("memory", ["chain", "iteration"]),
        ("naming", ["view", "word"]),
        ("canonical", []),
    ):
        rows = [
            ["a", *[str(n)] * len(columns), *(f"{v:.3f}" for v in row)]
            for n, row in enumerate(values)
        ]
        (folder / f"{file}.csv").write_bytes(save([["object", *columns, *header.split()], *rows]))
    data = read_dataset(folder, convention=convention)
    return np.array([table["a"].views for table in (data.memory, data.naming, data.canonical)])


@pytest.mark.parametrize("form", ["crlf", "german excel", "write.table"])
@pytest.mark.parametrize("case", VIEWS, ids=lambda case: f"{case[0]} {case[1]}")
def test_views_in_any_convention_are_the_same(tmp_path, case, form):
    views = read_views(tmp_path, *case, FORMS[form])
    assert np.linalg.norm(views, axis=2) == pytest.approx(1, abs=1e-12)
    assert angle_between(views, TURNS.as_quat()).max() < 0.2


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ((None, *VIEWS[3][1:]), "give --convention xyzw or wxyz"),
        ((None, *VIEWS[7][1:]), "give --convention degrees or radians"),
        (("wxyz", *VIEWS[0][1:]), "not w first"),
        (("degrees", *VIEWS[8][1:]), "give --convention radians"),
        (("radians", *VIEWS[7][1:]), "check its unit"),
        (("matrix", VIEWS[6][1], -VIEWS[6][2]), "line 2: .* it mirrors"),
        (("matrix", VIEWS[6][1], 2 * VIEWS[6][2]), "scales or shears"),
        (("euler", *VIEWS[7][1:]), "choose from: degrees, matrix"),
    ],
)
def test_a_doubtful_convention_is_named(tmp_path, case, message):
    with pytest.raises(InputError, match=message):
        read_views(tmp_path, *case)


def test_a_table_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "memory.csv").open("wb") as file:
        file.truncate(2_000_000_001)
    with pytest.raises(InputError, match="limit of 2,000 MB"):
        read_dataset(tmp_path)
