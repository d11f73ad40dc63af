"""A table gives the result that its author meant, or a message. Never another result."""

import json
import re

import numpy as np
import pytest

from viewchain.experiments.dataset import read_dataset
from viewchain.experiments.dataset.domains import Items, read_languages, read_source
from viewchain.experiments.dataset.learning import read_learning
from viewchain.experiments.dataset.matrices import read_distances, read_matrix
from viewchain.experiments.dataset.view_lists import read_weighted_views
from viewchain.experiments.dataset.views import ViewReader
from viewchain.experiments.dataset.word_list import read_word_list
from viewchain.models import InputError

ITEMS = Items("item", ["a", "b"])
TRIALS = "object,participant,stimulus_angle,response_angle"
NAMING = "object,view,angle,word"


@pytest.fixture
def save(tmp_path):
    def save(*lines, name="table.csv", encoding="utf-8"):
        (tmp_path / name).write_text("\n".join(lines), encoding)
        return tmp_path / name

    return save


@pytest.fixture
def dataset(save):
    return lambda name, *lines: read_dataset(save(*lines, name=name).parent, period=360)


@pytest.fixture
def counts(save):
    """Read a domain's naming, as each word's counts for the items a and b."""

    def counts(*lines, **options):
        (language,) = read_languages(save(*lines, **options), ITEMS)
        return dict(zip(language.words, language.counts.T.tolist(), strict=True))

    return counts


# Headings


@pytest.mark.parametrize("header", ["item,word,counts", "Item ID,Words,COUNT"])
def test_counts_are_read_under_their_other_names(counts, header):
    assert counts(header, "a,cup,9", "a,mug,1", "b,mug,5") == {"cup": [9, 0], "mug": [1, 5]}


@pytest.mark.parametrize("heading", ["n", "Freq", "Anzahl", "speakers", "cuont", "participants"])
def test_counts_under_an_unknown_name_are_not_taken_as_ones(counts, heading):
    with pytest.raises(InputError, match=f"table.csv .*'{heading}'.*call it"):
        counts(f"item,word,{heading}", "a,cup,9", "a,mug,1", "b,mug,5")


@pytest.mark.parametrize(
    "heading", ["n", "freq", "frequency", "count (n)", "nResponses", "Count of view", "Anzahl"]
)
def test_counts_are_not_taken_as_ones_where_each_person_has_one_word(dataset, heading):
    rows = ["hue,1,10,red,p1,5", "hue,1,10,red,p2,", "hue,2,20,pink,p1,3"]
    with pytest.raises(InputError, match=rf"naming.csv .*'{re.escape(heading)}' holds the counts"):
        dataset("naming.csv", f"{NAMING},participant,{heading}", *rows)


def test_counts_are_noticed_in_canonical_views_and_after_many_ones(dataset, counts):
    with pytest.raises(InputError, match=r"canonical.csv .*'n' holds the counts"):
        dataset("canonical.csv", "object,angle,n", "hue,10,2", "hue,50,1")
    ones = [f"a,cup,p{person},1" for person in range(6000)]
    with pytest.raises(InputError, match="'n' holds the counts"):
        counts("item,word,participant,n", *ones, "b,cup,p1,4")


@pytest.mark.parametrize("heading", ["rt", "word_position", "n_back", "click_count", "number"])
def test_what_only_describes_a_persons_answer_is_no_count(counts, heading):
    rows = ["a,cup,p1,2,1", "a,mug,p2,3,1", "b,mug,p1,1,1"]
    assert counts(f"item,word,participant,{heading},n", *rows) == {"mug": [1, 1], "cup": [1, 0]}


def test_other_numbers_beside_single_answers_are_ignored(counts):
    rows = ["a,cup,310,x", "a,cup,450,x", "a,mug,290,x", "b,mug,700,x"]
    assert counts("item,word,frequency,county", *rows) == {"cup": [2, 0], "mug": [1, 1]}
    assert counts("item,word,size", "a,cup,3", "a,mug,3", "b,mug,5")["mug"] == [1, 1]


def test_views_may_be_counted_too(dataset, save):
    data = dataset("naming.csv", f"{NAMING},counts", "hue,1,10,red,7", "hue,1,10,pink,2")
    assert data.naming["hue"].counts.tolist() == [[7, 2]]
    data = dataset("canonical.csv", "object,angle,count", "hue,10,2", "hue,50,0", "hue,90,1")
    assert data.canonical["hue"].views[:, 0].tolist() == [10, 10, 90]
    source = dict(read_weighted_views(save("object,angle,weights", "hue,1,3"), ViewReader()))
    assert source["hue"].weights.tolist() == [3]


@pytest.mark.parametrize("heading", ["participant_id", "ParticipantID", "subject", "PROLIFIC_PID"])
def test_participants_are_read_under_their_other_names(dataset, save, heading):
    header = TRIALS.replace("participant", heading) + ",participant_age"
    trials = dataset("trials.csv", header, "hue,p1,10,11,30", "hue,p2,20,22,30").trials["hue"]
    assert trials.participants.tolist() == [0, 1]
    assert read_word_list(save(f"{heading},word", "p1,top", "p2,top")).people == {"top": 2}


@pytest.mark.parametrize("heading", ["particpant", "partcipant_id", "stauts", "exluded"])
def test_a_misspelt_optional_column_is_refused(dataset, heading):
    with pytest.raises(InputError, match=f"trials.csv has a column '{heading}', but none"):
        dataset("trials.csv", f"object,stimulus_angle,response_angle,{heading}", "hue,1,2,1")


def test_a_header_that_comes_again_is_not_a_row(save):
    words = read_word_list(save("participant,word", "p1,top", "participant,word", "p2,top"))
    assert (words.participants, words.people) == (2, {"top": 2})


# Row numbers and totals


@pytest.mark.parametrize(
    "lines",
    [
        ["Unnamed: 0,item,size", "0,a,1.5", "1,b,4"],
        [",Unnamed: 0.1,Unnamed: 0,item,size", "0,0,7,a,1.5", "1,1,3,b,4"],
        ["item,size,Unnamed: 0", "a,1.5,0", "b,4,1"],
        ["...1,item,size", "1,a,1.5", "2,b,4"],
        ["Unnamed: 0,size", "a,1.5", "b,4"],
        [",Unnamed: 0,size", "0,a,1.5", "1,b,4"],
        ["item,size", "a,1.5", "b,4", "Total,5.5"],
        ["item,size", "Grand Total,5.5", "a,1.5", "b,4"],
        ["item,size", "a,1.5", "b,4", "Summe,"],
    ],
)
def test_row_numbers_are_no_feature_and_a_total_is_no_item(save, lines):
    items, headings, values = read_matrix(save(*lines))
    assert (items.names, headings, values.tolist()) == (["a", "b"], ["size"], [[1.5], [4]])


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["X,item,size", "1,a,1.5", "2,b,4"], "'X' seems to number the rows"),
        (["item,item_id,size", "a,17,1.5", "b,3,4"], "'item_id' seems to number the rows"),
        (["index,item,size", "0,a,1.5", "1,b,4"], "'index' seems to number the rows"),
        (["item,u,,size", "a,1,7,1.5", "b,1,2,4"], "column 3 has no heading"),
        (["item,size", "a,1.5", "b,4", "Total,9"], "line 4: 'Total' seems to sum up"),
        (["item,size", "a,2", "b,4", "Total,6", "Mean,3"], "line 5: 'Mean' seems to sum up"),
    ],
)
def test_what_may_be_row_numbers_or_a_summary_is_refused(save, lines, message):
    with pytest.raises(InputError, match=message):
        read_matrix(save(*lines))


def test_things_may_be_called_total_average_or_x(save):
    rows = ["small,1,9", "average,2,1", "total,3,4", "large,4,2", "mean,5,0"]
    items, headings, _ = read_matrix(save("item,x,total", *rows))
    assert (len(items.names), headings) == (5, ["x", "total"])
    assert read_word_list(save("participant,word", "p1,top", "p1,total")).people["total"] == 1


def test_totals_are_left_out_of_every_table(save, dataset, counts, caplog):
    assert read_matrix(save("item,u,v,Total", "a,1,2,3", "b,4,0,4", "Total,5,2,7"))[1] == ["u", "v"]
    distances = ["item,a,b,note", "a,0,2,new", "b,2,0,", "Total,2,2,"]
    assert read_distances(save(*distances))[0].names == ["a", "b"]
    source = read_source(save("item,probability", "a,0.25", "b,0.75", "Total,1"), ITEMS)
    assert source.tolist() == [0.25, 0.75]
    assert counts("item,word,count", "a,cup,2", "b,cup,3", "Total,NA,5") == {"cup": [2, 3]}
    by_language = ["x,a,cup,2", "x,b,cup,3", "Total,,,5"]
    assert counts("language,item,word,count", *by_language) == {"cup": [2, 3]}
    assert read_word_list(save("participant,word", "p1,top", "Total,")).participants == 1
    data = dataset("trials.csv", TRIALS, "hue,p1,10,11", "hue,p1,300,302", "Total,,310,313")
    assert data.objects() == ["hue"]
    assert "trials.csv, line 4: left out the row 'Total'" in caplog.text
    with pytest.raises(InputError, match="line 3: 'hue Total' seems to sum up"):
        dataset("trials.csv", TRIALS, "hue,p1,10,11", "hue Total,,10,11", "line,p1,300,302")


# Missing answers


@pytest.mark.parametrize("mark", ["NA", "NaN", "#N/A", "N/A", "NULL"])
def test_an_empty_cell_by_any_name_is_no_answer(counts, dataset, caplog, mark):
    assert counts("item,word", "a,cup", f"a,{mark}", "b,cup") == {"cup": [1, 1]}
    assert f"table.csv, line 3: {mark} was taken as no answer" in caplog.text
    naming = dataset("naming.csv", NAMING, "hue,1,10,red", f"hue,2,20,{mark}").naming["hue"]
    assert (naming.words, naming.views.tolist()) == (["red"], [[10]])


@pytest.mark.parametrize("mark", ["-", ".", "--", "–"])
def test_a_lone_dash_or_stop_is_no_answer(dataset, caplog, mark):
    naming = dataset("naming.csv", NAMING, "hue,1,10,-45", f"hue,1,10,{mark}").naming["hue"]
    assert (naming.words, naming.counts.tolist()) == (["-45"], [[1]])
    assert f"naming.csv, line 3: {mark} was taken as no answer" in caplog.text


@pytest.mark.parametrize("error", ["#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#¡VALOR!", "Err:509"])
@pytest.mark.parametrize("column", ["object", "view", "word", "participant"])
def test_a_spreadsheets_error_is_no_word_or_name(dataset, error, column):
    row = {"object": "hue", "view": "1", "angle": "10", "word": "red", "participant": "p1"}
    lines = [",".join(cells) for cells in (row, row.values(), (row | {column: error}).values())]
    with pytest.raises(InputError, match=f"line 3: {column} is '{re.escape(error)}', .* -side"):
        dataset("naming.csv", *lines)


def test_a_word_may_start_with_a_hash_or_a_guarded_dash(counts):
    assert set(counts("item,word", "a,#FF0000", "a,#wow!", "b,'-side")) == {
        "#FF0000",
        "#wow!",
        "-side",
    }


def test_na_is_a_word_where_the_table_shows_it(counts, dataset, save, caplog):
    assert counts("item,word", "a,NA", "a,na", "b,None") == {"na": [1, 0], "None": [0, 1]}
    assert counts("item,word", "a,NA", "b,LB") == {"NA": [1, 0], "LB": [0, 1]}
    assert "line 2: NA was taken as a word" in caplog.text
    save("object,word", "hue,NA", "hue,?", "hue,mean", name="lexicon.csv")
    exported = dataset("naming.csv", NAMING, "hue,1,10,NA", "hue,2,20,?", "hue,2,20,*")
    assert exported.naming["hue"].words == ["NA", "?"]
    with pytest.raises(InputError, match=r"line 2: word is 'nan'.* Write \? for no answer"):
        counts("item,word", "a,nan", "b,cup")


# Rows pasted twice


def steps(people):
    """Each person sees each of ten angles three times, and sometimes repeats an answer."""
    rng = np.random.default_rng(0)
    angles = [*range(0, 300, 30)] * 3
    return [f"hue,{who},{a},{a + rng.integers(4)}" for who in people for a in angles]


@pytest.mark.parametrize(
    ("name", "header", "rows", "pasted"),
    [
        ("trials.csv", TRIALS, ["hue,p1,10,11", "hue,p1,300,302"], slice(1)),
        ("trials.csv", TRIALS, ["hue,,10.5,11", "hue,,300.5,302"], slice(1)),
        ("trials.csv", TRIALS, steps(["p1", "p2"]), slice(30)),
        ("trials.csv", TRIALS, steps(["", ""]), slice(None)),
        ("trials.csv", TRIALS, [f"hue,p1,{n % 7},{n}" for n in range(60)], slice(5, 30)),
        ("trials.csv", f"{TRIALS},trial", ["hue,p1,10,11,1", "hue,p1,10,12,2"], slice(1)),
        ("naming.csv", f"{NAMING},participant", ["hue,1,9,red,p1", "hue,1,9,red,p2"], slice(1)),
        ("naming.csv", f"{NAMING},count", ["hue,1,9,red,4", "hue,1,9,pink,2"], slice(1)),
        ("naming.csv", NAMING, [f"hue,{n},{n},{w}" for n in range(9) for w in "xy"], slice(None)),
        ("canonical.csv", "object,angle,participant", ["hue,9,p1", "hue,9,p2"], slice(1)),
    ],
)
def test_rows_pasted_twice_are_refused(dataset, name, header, rows, pasted):
    assert dataset(name, header, *rows).objects() == ["hue"]
    with pytest.raises(InputError, match=rf"{name}, line \d+: .* line \d+, .* pasted twice"):
        dataset(name, header, *rows, *rows[pasted])


@pytest.mark.parametrize(
    "copy",
    ["Hue,1,9,red,p1", "hue,1,9,Red,P1", "hue,01,9.0,red,p1", "hue ,1,9, red,p1"],
)
def test_another_spelling_does_not_hide_a_copy(dataset, copy):
    header, rows = f"{NAMING},participant,rt", ["hue,1,9,red,p1,300", "hue,1,9,red,p2,300"]
    assert dataset("naming.csv", header, *rows, f"{copy},450").naming["hue"].counts.sum() == 3
    with pytest.raises(InputError, match="line 4: the row is the same as line 2"):
        dataset("naming.csv", header, *rows, f"{copy},300")


def test_another_spelling_does_not_hide_copied_trials(dataset):
    rows = steps(["p1", "p2"])
    with pytest.raises(InputError, match="pasted twice"):
        dataset("trials.csv", TRIALS, *rows, *(row.title() for row in rows[:30]))


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("item,word,participant,condition", ["a,x,p1,short", "a,x,p1,long", "b,x,p1,long"]),
        ("item,word,count,condition", ["a,x,1,short", "a,x,1,long", "b,x,2,long"]),
    ],
)
def test_a_condition_tells_rows_apart_and_hides_no_copy(counts, header, rows):
    assert counts(header, *rows)["x"][0] == 2
    with pytest.raises(InputError, match="line 5: the row is the same as line 2"):
        counts(header, *rows, rows[0])


def test_one_condition_pasted_twice_is_refused_though_nobody_is_named(counts):
    short, long = ([f"{i},w{n},{c}" for i in "ab" for n in range(5)] for c in ("short", "long"))
    assert counts("item,word,condition", *short, *long)["w0"] == [2, 2]
    with pytest.raises(InputError, match="line 22: the row is the same as line 12"):
        counts("item,word,condition", *short, *long, *long)


def test_a_language_that_pools_conditions_gets_a_note(counts, caplog):
    counts("item,word,condition", "a,cup,short", "b,mug,short")
    assert not caplog.text
    counts("item,word,condition", "a,cup,short", "b,mug,long")
    assert "several conditions were pooled" in caplog.text


def test_a_chain_pasted_twice_into_json_is_refused(save):
    chain = {"chain_id": 4, "generations": [{"generation_number": 0, "productions": [0] * 64}]}
    with pytest.raises(InputError, match="chain_id 4 twice"):
        read_learning(save(json.dumps({"chains": [chain, chain]}), name="chains.json"))


def test_new_row_numbers_do_not_hide_a_copy(counts):
    with pytest.raises(InputError, match=r"line 4: the row is the same as line 2"):
        counts(",item,word,count", "0,a,cup,4", "1,b,mug,2", "2,a,cup,4")


def test_equal_answers_all_count(dataset, counts):
    assert counts("item,word", *["a,cup", "b,mug"] * 4) == {"cup": [4, 0], "mug": [0, 4]}
    asked_twice = ["p1,a,cup", "p1,a,cup", "p1,b,cup", "p1,b,mug"]
    assert counts("participant,item,word", *asked_twice) == {"cup": [2, 1], "mug": [0, 1]}
    assert counts("participant,item,word,rt", "p1,a,x,3", "p1,a,x,4", "p1,b,x,3") == {"x": [2, 1]}
    rows = steps(["p1", "p2"])
    assert len(set(rows)) < 60 == len(dataset("trials.csv", TRIALS, *rows).trials["hue"].stimuli)
    chosen = dataset("canonical.csv", "object,angle", "hue,0", "hue,0", "hue,90").canonical
    assert len(chosen["hue"].views) == 3


def test_a_learner_may_repeat_itself_exactly(dataset):
    rows = [f"hue,{n},{n},{word},m,model-labelled" for word in ("NA", "red") for n in range(9)]
    naming = dataset("naming.csv", f"{NAMING},learner,provenance", *rows, *rows).naming["hue"]
    assert naming.counts.tolist() == [[2, 2]] * 9


# Ids and names


def test_a_number_is_one_id_however_it_is_written(dataset, save):
    rows = ["hue,1,0,10,", "hue,1.0,1,20,7", "hue,01,2,30,7.0E+00", "hue,1.1,0,9,", "hue,1.10,0,9,"]
    memory = dataset("memory.csv", "object,chain,iteration,angle,participant", *rows).memory["hue"]
    assert (memory.nodes.chains.tolist(), memory.participants) == ([0, 0, 0, 1, 2], 1)
    naming = dataset("naming.csv", NAMING, "hue,3,10,1", "hue,3.0,10,1.0", "hue,3,10,01").naming
    assert (naming["hue"].words, naming["hue"].counts.tolist()) == (["1", "01"], [[2, 1]])
    rows = [f"{c},{g},{item},w" for g, c in enumerate(["1", "1.0"]) for item in range(1, 65)]
    (chain,) = read_learning(save("chain,generation,item,word", *rows), "shepard").chains
    assert list(chain.generations) == [0, 1]
    assert read_word_list(save("participant,word", "1,top", "1.0,top")).people == {"top": 1}


def test_a_minus_sign_keeps_names_apart(dataset):
    rows = ["hue,az_-45,315,tilt -45", "hue,az_45,45,tilt 45", "hue,az_45,45,Tilt-45"]
    assert dataset("naming.csv", NAMING, *rows).naming["hue"].counts.tolist() == [[1, 0], [0, 2]]


def test_a_comma_in_a_name_is_no_decimal_comma(save):
    rows = ['cup,"90,0",0.000,0.707,0.000,0.707,side', 'cup,"0,0",0.000,0.000,0.000,1.000,front']
    data = read_dataset(save("object,view,qx,qy,qz,qw,word", *rows, name="naming.csv").parent)
    assert data.naming["cup"].views[1].tolist() == [0, 0, 0, 1]


# Files and limits


@pytest.mark.parametrize("name", ["memory.tsv", "Memory.TXT", "memory.csv.csv"])
def test_a_table_is_found_under_its_other_names(dataset, name):
    data = dataset(name, "object\tchain\titeration\tangle", "hue\t1\t0\t10")
    assert (data.memory["hue"].views.tolist(), list(data.hashes)) == ([[10]], [name])


def test_a_table_that_would_be_passed_over_is_named(dataset, save):
    assert "naming.xlsx cannot be read until" in dataset("naming.xlsx", "").lacks("naming", "hue")
    save(NAMING, name="naming.csv")
    with pytest.raises(InputError, match=r"both naming\.csv and naming\.tsv"):
        dataset("naming.tsv", NAMING)


@pytest.mark.parametrize(
    ("name", "header", "row", "limit", "message"),
    [
        ("memory.csv", "object,chain,iteration,angle", "a,{},0,9", 100_000, "100,001 chains of a"),
        ("naming.csv", NAMING, "a,{},9,x", 100_000, "100,001 named views of a"),
        ("naming.csv", NAMING, "a,1,9,w{}", 100, "101 different words for a"),
        ("naming.csv", NAMING, "a,1,9,{:x>60}", 0, "line 2: word has 61 characters"),
    ],
)
def test_the_limits_hold_for_tables(dataset, name, header, row, limit, message):
    allowed = [row.format(number) for number in range(limit or 1)]
    assert dataset(name, header, *allowed).objects() == ["a"]
    with pytest.raises(InputError, match=message):
        dataset(name, header, row.format(limit or "x" * 61), *allowed)


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("gbk", ["棕", "坐"]),
        ("gbk", ["上", "下"]),
        ("shift_jis", ["前", "トップ"]),
        ("cp1251", ["верх", "низ"]),
        ("cp1253", ["πάνω", "κάτω"]),
        ("cp1250", ["biały", "żółty"]),
    ],
)
def test_words_in_another_code_page_are_refused(counts, encoding, words):
    with pytest.raises(InputError, match=r"line \d: word reads as .* save it as UTF-8"):
        counts("item,word", f"a,{words[0]}", f"b,{words[1]}", encoding=encoding)


@pytest.mark.parametrize("word", ["à côté", "þú", "öö", "óþægilegt", "maçã", "45°", "¾", "“Ça”"])
def test_western_words_in_windows_1252_are_read(counts, caplog, word):
    assert counts("item,word", f"a,{word}", f"b,{word}", encoding="cp1252") == {word: [1, 1]}
    assert "was read as Windows-1252" in caplog.text


def test_another_code_page_does_no_harm_in_a_column_that_is_not_read(counts):
    rows = ["a,cup,上", "b,cup,下"]
    assert counts("item,word,note", *rows, encoding="shift_jis") == {"cup": [1, 1]}
