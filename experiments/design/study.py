"""The study folder: its settings, its words and its objects."""

import re
import secrets
import shutil
import unicodedata
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, get_args
from urllib.parse import unquote

from pydantic import ValidationError

from viewchain.experiments.dataset.folder import mesh_path
from viewchain.experiments.dataset.lexicon import read_lexicon
from viewchain.experiments.design.settings import Settings
from viewchain.experiments.files.names import choose, fold
from viewchain.experiments.files.output import move_in, replacing, scratch_in
from viewchain.experiments.files.text import file_name, read_unicode
from viewchain.experiments.files.toml import (
    BLANK,
    check_text,
    read_toml,
    toml_key,
    toml_text,
    unknown_key,
)
from viewchain.experiments.stimuli.mesh import Mesh
from viewchain.models.errors import InputError

DEFAULTS = Path(str(files("viewchain.experiments.design") / "defaults"))
BUILT_IN = Path(str(files("viewchain.experiments.stimuli") / "objects"))


@dataclass(frozen=True)
class Study:
    folder: Path
    settings: Settings
    consent: str  # Markdown, like the next
    debrief: str
    own_text: dict[str, str]  # what text.toml has

    @property
    def text(self) -> dict[str, str]:
        """The study's own text, over the default."""
        return default_text() | self.own_text

    @property
    def objects(self) -> list[str]:
        return _object_names(self.folder / "objects")

    def object_called(self, name: str) -> str:
        return choose(name, self.objects, "object in this study")

    def mesh(self, name: str) -> Mesh:
        return Mesh.read(mesh_path(self.folder, self.object_called(name)))

    def add_object(self, name: str, mesh: Mesh) -> str:
        """Store an object, in place of any of that name. Returns the name as it is kept."""
        name = unicodedata.normalize("NFC", name.strip())
        if not (fold(name) and name.isprintable() and unquote(file_name(name)) == name):
            raise InputError(
                f"{name!r:.80} cannot name an object; give a short --name, on one line"
            )
        name = next((known for known in self.objects if fold(known) == fold(name)), name)
        with replacing(mesh_path(self.folder, name)) as path:
            path.write_bytes(mesh.to_ply())
        return name


def is_study(folder: Path) -> bool:
    return (folder / "study.toml").is_file()


def require_study(folder: Path) -> None:
    if not is_study(folder):
        raise InputError(f"{folder} has no study.toml; make a study with `viewchain init`")


def study_id_in(folder: Path) -> str:
    """Return the id in study.toml, whether or not its other settings are valid."""
    return str(read_toml(folder / "study.toml").get("id", ""))


@cache
def default_text() -> dict[str, str]:
    return read_toml(DEFAULTS / "text.toml")


def load_study(folder: Path | str) -> Study:
    """Read and check a study folder."""
    folder = Path(folder)
    require_study(folder)
    return Study(
        folder,
        _read_settings(folder / "study.toml"),
        read_unicode(folder / "consent.md"),
        read_unicode(folder / "debrief.md") if (folder / "debrief.md").exists() else "",
        _read_wording(folder / "text.toml"),
    )


def create_study(folder: Path, objects: list[str], **changes: Any) -> Study:
    """Make a study folder with built-in objects. ``changes`` go into study.toml."""
    names = [choose(name, _object_names(BUILT_IN), "built-in object") for name in objects]
    copies = {path.name: path for path in DEFAULTS.iterdir()}
    for file in [f"{name}.ply" for name in names] + ["CREDITS.md"] * bool(names):
        copies[f"objects/{file}"] = BUILT_IN / file
    for file in copies:
        if (folder / file).exists():
            raise InputError(f"{folder / file} exists already; choose another folder")
    with scratch_in(folder) as scratch:
        (scratch / "objects").mkdir()
        for file, original in copies.items():
            shutil.copyfile(original, scratch / file)
        edit_settings(scratch, id=secrets.token_hex(8), **changes)
        move_in(scratch, folder)
    return load_study(folder)


def edit_settings(folder: Path, **changes: Any) -> None:
    """Change keys of study.toml, and keep its comments."""
    import tomlkit

    document: Any = tomlkit.parse(toml_text(folder / "study.toml"))
    _merge(document, changes)
    with replacing(folder / "study.toml") as path:
        path.write_text(tomlkit.dumps(document), "utf-8")


def _merge(table: Any, changes: dict[str, Any]) -> None:
    for wanted, value in changes.items():
        key = next((key for key in table if toml_key(key) == wanted), wanted)
        if isinstance(value, dict) and key in table:
            _merge(table[key], value)
        else:
            table[key] = value


def _object_names(folder: Path) -> list[str]:
    return sorted(unquote(path.stem) for path in folder.glob("[!.]*.ply"))


def _read_settings(path: Path) -> Settings:
    settings = read_toml(path)
    naming = settings.get("naming")
    if isinstance(naming, dict) and isinstance(naming.get("words"), str):
        if not (lexicon := path.parent / naming["words"]).is_file():
            raise InputError(
                f"{path}: naming.words names the file {lexicon}, which is missing. Put it back, or "
                "remove that line for the default words"
            )
        naming["words"] = read_lexicon(lexicon)
    if isinstance(learning := settings.get("learning"), dict):
        wcs = learning.pop("wcs", None)
        if str(learning.get("domain")).lower() == "color":
            from viewchain.experiments.dataset.wcs import download_wcs, read_chips

            learning["colors"] = read_chips(path.parent / str(wcs) if wcs else download_wcs()).hex
    try:
        return Settings.model_validate(settings)
    except ValidationError as invalid:
        raise InputError("\n".join(f"{path}: {_explain(e)}" for e in invalid.errors())) from None


def _explain(error: Any) -> str:
    key = ".".join(map(str, error["loc"]))
    if error["type"] != "extra_forbidden":
        value = "" if isinstance(error["input"], dict) else f" is {error['input']!r:.60}"
        return f"{key}{value}: {error['msg'].removeprefix('Value error, ')}"
    table: Any = Settings
    for step in error["loc"][:-1]:
        table = get_args(table)[0] if isinstance(step, int) else table.model_fields[step].annotation
    return unknown_key(key, table.model_fields)


def _read_wording(path: Path) -> dict[str, str]:
    defaults = default_text()
    own = read_toml(path) if path.exists() else {}
    for key, value in own.items():
        if key not in defaults:
            raise InputError(f"{path}: {unknown_key(key, defaults)}")
        blanks = BLANK.findall(defaults[key])
        if task := re.fullmatch(r"advert_(\w+)|(\w+?)_(matching_)?instructions", key):
            blanks = list(Settings().task(task[1] or task[2]).figures(""))
        check_text(path, key, value, blanks)
    language = own.get("language", defaults["language"])
    if not re.fullmatch(r"[a-zA-Z]{2,3}(-[a-zA-Z]{4})?(-([a-zA-Z]{2}|\d{3}))?", language):
        raise InputError(f"{path}: language must be a tag such as en, de or pt-BR")
    return own
