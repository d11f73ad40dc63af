"""Which spellings are one word, in people's lists and in the lexicon."""

import pytest

from viewchain.experiments.dataset.lexicon import read_lexicon, write_lexicon
from viewchain.experiments.dataset.word_list import read_word_list
from viewchain.experiments.files.tables import write_table
from viewchain.models import InputError


def word_list(folder, *cells):
    """Each cell is another person's."""
    rows = [{"participant": f"p{number}", "word": cell} for number, cell in enumerate(cells)]
    write_table(folder / "words.csv", ["participant", "word"], rows)
    return read_word_list(folder / "words.csv")


@pytest.mark.parametrize(
    "pair",
    [
        ("45°", "-45°"),
        ("45°", "–45°"),
        ("tilt 45", "tilt -45"),
        ("1.5 turns", "15 turns"),
        ("1,5 turns", "15 turns"),
        (".5 turn", "5 turn"),
        ("1 1/2", "11/2"),
        ("1-2", "12"),
        ("1:30", "130"),
        ("50%", "50"),
    ],
)
def test_different_numbers_stay_different_words(tmp_path, pair):
    words = word_list(tmp_path, *pair, *pair)
    assert words.people == dict.fromkeys(pair, 2)
    write_lexicon(tmp_path / "lexicon.csv", words, 2)
    assert set(read_lexicon(tmp_path / "lexicon.csv")) == set(pair)


@pytest.mark.parametrize(
    ("word", "others"),
    [
        ("bottom", ["5.bottom", "5. Bottom", "5)bottom", "(5) bottom", "5、bottom", "•bottom"]),
        ("-45°", ["−45°", "2. -45°", "- -45 °"]),
        ("1.5 turns", ["1,5 turns", "1.5turns", "3. 1.5 Turns."]),
        ("3/4 view", ["¾ view", "3/4-view"]),
        ("上", ["1．上", "上。"]),
    ],
)
def test_spellings_of_one_word_are_folded(tmp_path, word, others):
    assert word_list(tmp_path, word, word, *others).people == {word: 2 + len(others)}


@pytest.mark.parametrize("separator", ["，", "、", "；", ", ", ",", ";", "\n"])
def test_a_cell_may_list_several_words(tmp_path, separator):
    assert word_list(tmp_path, f"上{separator}下", "上").people == {"上": 2, "下": 1}


def test_the_order_of_a_launched_lexicon_stays(tmp_path):
    names = ["10 turns", "1.5 turns", "30°", "-45°", "na", "Top", "top, left", "−90°"]
    rows = [{"word": "x", "group": name} for name in ["NA", *reversed(names)]]
    write_table(tmp_path / "lexicon.csv", ["word", "group"], rows)
    assert read_lexicon(tmp_path / "lexicon.csv") == names


def test_total_and_mean_are_words_like_any_other(tmp_path):
    (tmp_path / "lexicon.csv").write_text("word,people,group\na,2,a\ntotal,2,total\nmean,2,")
    assert read_lexicon(tmp_path / "lexicon.csv") == ["a", "total"]


def test_a_word_too_long_to_offer_is_refused_with_its_line(tmp_path):
    (tmp_path / "lexicon.csv").write_text(f"word,group\na,a\nb,{'b' * 61}")
    with pytest.raises(InputError, match="line 3: group has 61 characters"):
        read_lexicon(tmp_path / "lexicon.csv")


def test_a_spreadsheets_error_is_no_group(tmp_path):
    (tmp_path / "lexicon.csv").write_text("word,group\na,a\nb,b\nside,#NAME?")
    with pytest.raises(InputError, match=r"line 4: group is '#NAME\?', a spreadsheet's error"):
        read_lexicon(tmp_path / "lexicon.csv")


def test_a_spreadsheets_error_is_left_out_of_the_lists_with_a_note(tmp_path, caplog):
    assert word_list(tmp_path, "top", "#NAME?", "#NAME?").people == {"top": 1}
    assert "line 3: #NAME? is a spreadsheet's error" in caplog.text


@pytest.mark.parametrize("mark", ["NA", "#N/A", "-"])
def test_a_group_that_is_taken_as_empty_gets_a_note(tmp_path, caplog, mark):
    (tmp_path / "lexicon.csv").write_text(f"word,group\na,a\nb,b\nc,\nd,{mark}")
    assert read_lexicon(tmp_path / "lexicon.csv") == ["a", "b"]
    (note,) = caplog.messages
    assert f"line 5: {mark} was taken as an empty group" in note
