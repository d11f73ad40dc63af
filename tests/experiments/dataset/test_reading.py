import re

import numpy as np
import pytest

from experiments.dataset import read_dataset
from experiments.dataset.files import file_name, staged
from experiments.dataset.tables import read_table, write_table
from models import InputError

MEMORY = """object,chain,iteration,qx,qy,qz,qw
café,a,0,0.5,0.5,-0.5,0.5
café,a,1,0,0.6,0,0.8
café,b,0,1,0,0,0
"""
NAMING = """object,view,qx,qy,qz,qw,word
café,7,0,0.6,0,0.8,NA
café,7,0,-0.6,0,-0.8,Upside Down
café,8,1,0,0,0,upside down
"""


def each_row(text, change):
    header, *rows = text.splitlines()
    return "\n".join([header, *(change(n, row) for n, row in enumerate(rows, 1))])


def first_line(text, change):
    header, rest = text.split("\n", 1)
    return f"{change(header)}\n{rest}"


AS_SAVED = {
    "clean": lambda text: text.encode(),
    "bom and crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "utf-16 tabs": lambda text: text.replace(",", "\t").encode("utf-16"),
    "german excel": lambda text: text.replace(",", ";").replace(".", ",").encode("cp1252"),
    "quoted commas": lambda text: re.sub(r"(-?\d)\.(\d)", r'"\1,\2"', text).encode(),
    "loose header": lambda text: first_line(text, lambda h: h.upper().replace(",", " , ")).encode(),
    "title and gaps": lambda text: ("Each object, by chain\n,,\n" + text + "\n,,,\n").encode(),
    "trailing commas": lambda text: text.replace("\n", ",,\n").encode(),
    "write.csv": lambda text: ('"",' + each_row(text, lambda n, r: f'"{n}",{r}')).encode(),
    "write.table": lambda text: each_row(text, lambda n, r: f'"{n}",{r}').encode(),
    "extra column": lambda text: ("note," + each_row(text, lambda n, r: f'"x,\ny",{r}')).encode(),
}


def read(folder, memory=MEMORY, naming=NAMING, save=str.encode):
    (folder / "memory.csv").write_bytes(save(memory))
    (folder / "naming.csv").write_bytes(save(naming))
    return read_dataset(folder)


@pytest.mark.parametrize("save", AS_SAVED.values(), ids=AS_SAVED)
def test_tables_read_the_same_however_they_were_saved(tmp_path, save):
    data = read(tmp_path, save=save)
    memory, naming = data.memory["café"], data.naming["café"]
    assert (memory.nodes.chains.tolist(), memory.nodes.iterations.tolist()) == (
        [0, 0, 1],
        [0, 1, 0],
    )
    assert memory.views.tolist() == [[0.5, 0.5, -0.5, 0.5], [0, 0.6, 0, 0.8], [1, 0, 0, 0]]
    assert (naming.words, naming.counts.tolist()) == (["NA", "Upside Down"], [[1, 1], [0, 1]])
    assert memory.provenance == {"unstated"}


@pytest.mark.parametrize("word", ["β", "Ж", "上", "côté"])
def test_a_lone_foreign_word_in_utf8_is_read_as_such(tmp_path, word):
    naming = NAMING.replace("café", "cafe").replace("NA", word)
    assert read(tmp_path, naming=naming).naming["cafe"].words[0] == word


def test_rounded_quaternions_are_made_unit(tmp_path):
    data = read(tmp_path, MEMORY.replace("1,0,0,0", "0.577,0.577,0.577,0"))
    assert np.linalg.norm(data.memory["café"].views, axis=1) == pytest.approx(1, abs=1e-12)


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("memory", ",qw", ",w", "has no column qw"),
        ("memory", ",qw", ",qw,QX", "two columns called qx"),
        ("memory", "0,0.6,0,0.8", "0,0.6,0,0.6", "line 3: the quaternion .* has length 0.8485"),
        ("memory", "0,0.6,0,0.8", "0,NaN,0,0.8", "line 3: qy is 'NaN'"),
        ("memory", "0,0.6,0,0.8", "0,,0,0.8", "line 3: qy is empty"),
        ("memory", "0,0.6,0,0.8", "0,0,6,0,0,8", "line 3: the row has 9 cells"),
        ("memory", "0,0.6,0,0.8", "0,0.6", "line 3: the row has 5 cells"),
        ("memory", "a,1,", "a,1.5,", "line 3: iteration is 1.5"),
        ("memory", "a,1,", "a,0,", "line 3: chain a of café has iteration 0 on line 2 too"),
        ("memory", MEMORY, "", "is empty"),
        ("naming", "café,8", "café,7", "line 4: view 7 of café has another quaternion on line 2"),
        ("naming", ",NA", ",", "line 2: word is empty"),
        ("naming", ",NA", ',"NA', "line 2: .*quotation marks"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, file, old, new, message):
    text = {"memory": MEMORY, "naming": NAMING}[file].replace(old, new)
    with pytest.raises(InputError, match=f"{file}.csv.*{message}"):
        read(tmp_path, **{file: text})


def test_text_stays_text_in_a_spreadsheet_and_comes_back_whole(tmp_path):
    words = ["=1+1", "@x", "-ish", 'say "a,b"\nc', "'tis"]
    write_table(tmp_path / "t.csv", ["word", "x"], [{"word": word, "x": -1.5} for word in words])
    assert "'=1+1,-1.5" in (tmp_path / "t.csv").read_text()
    assert read_table(tmp_path / "t.csv", ["word", "x"]).text("word") == words


def test_file_names_are_safe_and_distinct():
    names = ["../a", "a/b", "a%2Fb", "a_b", "..", "a:b", "tasse à café"]
    safe = [file_name(name) for name in names]
    assert len(set(safe)) == len(names) and not re.search(r"[/.:]", "".join(safe))


def test_results_are_replaced_whole_or_not_at_all(tmp_path):
    def write(name, fail=False):
        with staged(tmp_path, "test") as folder:
            (folder / name).write_text(name)
            if fail:
                raise KeyboardInterrupt
        return sorted(path.name for path in tmp_path.glob("[!.]*"))

    (tmp_path / "notes").write_text("mine")
    assert write("first") == ["first", "notes"]
    with pytest.raises(KeyboardInterrupt):
        write("half", fail=True)
    assert (tmp_path / "first").exists() and not list(tmp_path.rglob("half"))
    assert write("second") == ["notes", "second"]
