import unicodedata

import pytest

from viewchain.experiments.dataset import read_dataset
from viewchain.experiments.design.creation import BUILT_IN, create_study, edit_settings
from viewchain.experiments.design.settings import Settings
from viewchain.experiments.design.study import load_study
from viewchain.experiments.running.export import export
from viewchain.experiments.stimuli.mesh import Mesh
from viewchain.models import InputError


@pytest.fixture
def folder(tmp_path):
    return create_study(tmp_path, ["Coffee-Maker"]).folder


def rewrite(path, old, new, encoding="utf-8"):
    text = path.read_text("utf-8")
    assert old in text
    path.write_bytes(text.replace(old, new, 1).replace("\n", "\r\n").encode(encoding))


def test_the_commented_file_shows_the_real_defaults(folder):
    study = load_study(folder)
    unshown = {"id": "", "tasks": None, "questions": ()}
    assert study.settings.model_copy(update=unshown) == Settings()
    for file in ("study.toml", "text.toml"):
        (folder / file).write_text("")
    bare = load_study(folder)
    assert (bare.tasks, bare.text) == (study.tasks, study.text)
    assert study.objects == ["coffee_maker"]
    assert "Kator" in (folder / "objects" / "CREDITS.md").read_text()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_read_the_same_as_notepad_saves_them(folder, encoding):
    rewrite(folder / "study.toml", '"back"', '"Rückseite"', encoding)
    rewrite(folder / "consent.md", "Consent", "Consentement éclairé – été", encoding)
    study = load_study(folder)
    assert study.task("naming").words[1] == "Rückseite"
    assert study.consent.startswith("# Consentement éclairé – été")


@pytest.mark.parametrize("file", ["consent.md", "debrief.md", "study.toml", "text.toml"])
@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1250", "Zgoda na udział"),
        ("cp1251", "Согласие на участие"),
        ("cp1252", "Consentement éclairé"),
        ("gbk", "知情同意书"),
        ("shift_jis", "研究参加への同意"),
    ],
)
def test_text_for_participants_in_a_code_page_is_refused(folder, file, encoding, text):
    (folder / file).write_text(f"# {text}", encoding)
    with pytest.raises(InputError, match=f"{file}, line 1.*save it as UTF-8"):
        load_study(folder)


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("study.toml", "chains = 500", "chain = 5", "memory.chain is not .* did you mean chains"),
        ("study.toml", "chains = 500", "chains = 0", "memory.chains is 0"),
        ("study.toml", "chains = 500", "chains = true", "memory.chains is True"),
        ("study.toml", "views = 1944", "views = 1,944", "line 33.*thousands take no separator"),
        ("study.toml", "chains = 500", "chains = 5\nChains = 6", "chains is there twice"),
        ("study.toml", "chains = 500", "chains = 1.000", "give a whole number"),
        ("study.toml", "= 45", "= nan", "margin_deg is nan"),
        ("study.toml", '"back"', '"Front"', "'front' is there twice"),
        ("study.toml", "base_pay = 6.00", "base_pay = 0.505", "recruitment.memory.base_pay is"),
        ("study.toml", 'name = "comments"', 'nam = "x"', "did you mean name"),
        ("study.toml", '# completion_url = "https', 'completion_url = "javascript', "_url is"),
        ("text.toml", "{number}", "{numero}", "{numero}, which cannot .* number, total"),
        ("text.toml", "{exposure_s}", "{seconds}", "may use .*exposure_s"),
        ("text.toml", "agree =", "agre =", "did you mean agree"),
        ("text.toml", '"en"', '"English"', "language must be a tag"),
    ],
)
def test_a_mistake_is_named(folder, file, old, new, message):
    rewrite(folder / file, old, new)
    with pytest.raises(InputError, match=f"{file}: .*{message}"):
        load_study(folder)


def test_a_study_is_never_overwritten(folder):
    with pytest.raises(InputError, match="exists already"):
        create_study(folder, [])


def test_settings_read_the_same_as_people_type_them(folder):
    before = load_study(folder)
    for old, new in (
        ("[naming]", "\n\n[ Naming ]"),
        ("max_bonus = 3.50", "Max_Bonus=3,50"),
        ("ambient = 0.08", "ambient = 0,080"),
        ("names_per_view", '"Names per view"'),
    ):
        rewrite(folder / "study.toml", old, new)
    assert load_study(folder) == before
    edit_settings(folder, naming={"names_per_view": 3})
    assert load_study(folder).task("naming").names_per_view == 3


def test_any_object_name_stays_inside_the_study_and_comes_back(make_lab, tmp_path):
    lab, names = make_lab(objects=()), ["../up", "a/b c", ".hidden", "=sum", "the\u0301ière", "nul"]
    for name in names:
        lab.study.add_object(name, Mesh.read(BUILT_IN / "camera.ply"))
    kept = sorted(unicodedata.normalize("NFC", name) for name in names)
    assert lab.study.objects == kept
    lab.restart()
    for name in names:
        lab.join(object=name).work()
    export(lab.database, tmp_path / "data")
    assert read_dataset(tmp_path / "data").objects() == kept
    assert len(list((tmp_path / "data" / "objects").iterdir())) == len(names)


@pytest.mark.parametrize("name", ["..", " ", "x" * 200, "two\nlines"])
def test_an_unusable_object_name_is_refused(folder, name):
    study = load_study(folder)
    with pytest.raises(InputError, match="cannot name an object"):
        study.add_object(name, study.mesh("coffee maker"))


def test_eight_objects_are_built_in_credited_and_small():
    meshes = list(BUILT_IN.glob("*.ply"))
    assert len(meshes) == 8 and sum(mesh.stat().st_size for mesh in meshes) < 5e6
    assert all(f"`{mesh.stem}`" in (BUILT_IN / "CREDITS.md").read_text() for mesh in meshes)
