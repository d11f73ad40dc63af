import re
from pathlib import Path

import pytest

from viewchain.experiments.dataset import read_dataset
from viewchain.experiments.files.output import staged
from viewchain.experiments.files.tables import read_table, write_table
from viewchain.experiments.files.text import file_name
from viewchain.models import InputError

MEMORY = """object,chain,iteration,qx,qy,qz,qw
café,a,0,0.5,0.5,-0.5,0.5
café,a,1,0,0.6,0,0.8
café,b,0,1,0,0,0
"""
NAMING = """object,view,qx,qy,qz,qw,word
café,7,0,0.6,0,0.8,Na
café,7,0,-0.6,0,-0.8,Upside Down
café,8,1,0,0,0,upside down
"""


def read(folder, memory=MEMORY, naming=NAMING):
    (folder / "memory.csv").write_bytes(memory.encode())
    (folder / "naming.csv").write_bytes(naming.encode())
    return read_dataset(folder)


def test_what_the_tables_say_is_read(tmp_path):
    data = read(tmp_path, "note," + MEMORY.replace("café", '"x,\ny",café'))
    memory, naming = data.memory["café"], data.naming["café"]
    assert (memory.nodes.chains.tolist(), memory.nodes.iterations.tolist()) == (
        [0, 0, 1],
        [0, 1, 0],
    )
    assert memory.views.tolist() == [[0.5, 0.5, -0.5, 0.5], [0, 0.6, 0, 0.8], [1, 0, 0, 0]]
    assert (naming.words, naming.counts.tolist()) == (["Na", "Upside Down"], [[1, 1], [0, 1]])
    assert memory.provenance == {"unstated"}


@pytest.mark.parametrize("word", ["β", "Ж", "上", "côté"])
def test_a_lone_foreign_word_in_utf8_is_read_as_such(tmp_path, word):
    naming = NAMING.replace("café", "cafe").replace("Na", word)
    assert read(tmp_path, naming=naming).naming["cafe"].words[0] == word


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("memory", ",qw", ",w", "has no column qw"),
        ("memory", ",qw", ",qw,QX", "two columns called qx"),
        ("memory", "0,0.6,0,0.8", "0,0.6,0,0.6", "line 3: the quaternion .* has length 0.8485"),
        ("memory", "0,0.6,0,0.8", "0,NaN,0,0.8", "line 3: qy is 'NaN'"),
        ("memory", "0,0.6,0,0.8", "0,,0,0.8", "line 3: qy is empty"),
        ("memory", "0,0.6,0,0.8", "0,0,6,0,0,8", "line 3: the row has 9 cells"),
        ("memory", "0,0.6,0,0.8", "0,0.6", "line 3: qz is empty"),
        ("memory", "a,1,", "a,1.5,", "line 3: iteration is 1.5"),
        ("memory", "a,1,", "a,0,", "line 3: chain a of café has iteration 0 on line 2 too"),
        ("memory", MEMORY, "", "is empty"),
        ("naming", "café,8", "café,7", "line 4: view 7 of café has another rotation on line 2"),
        ("naming", ",Na", ',"N\nA"', "line 3: word spans lines"),
        ("naming", ",Na", ",", "line 2: word is empty"),
        ("naming", ",Na", ',"NA', "line 2: .*quotation marks"),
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
    names = ["../a", "a/b", "a%2Fb", "a_b", "..", "a:b", "tasse à café", "x" * 300, "x" * 301]
    safe = [file_name(name) for name in names]
    assert len(set(safe)) == len(names) and not re.search(r"[/.:]", "".join(safe))
    assert max(map(len, safe)) < 100 and file_name("Con") == "%43on"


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


def test_an_interruption_while_results_move_in_does_not_split_them(tmp_path, monkeypatch):
    replace, moved = Path.replace, []

    def interrupted(self, target):
        moved.append(self.name)
        if self.suffix == ".csv" and sum(name.endswith(".csv") for name in moved) == 2:
            raise KeyboardInterrupt
        return replace(self, target)

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt), staged(tmp_path, "test") as folder:
        for name in "abc":
            (folder / f"{name}.csv").touch()
    assert sorted(path.stem for path in tmp_path.glob("[!.]*")) == ["a", "b", "c"]
