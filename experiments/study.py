"""The study folder: its settings, its words and its objects."""

import re
import secrets
import tomllib
from dataclasses import dataclass
from difflib import get_close_matches
from importlib.resources import files
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError

from experiments.dataset.files import read_text
from experiments.dataset.folder import mesh_path
from experiments.dataset.names import choose, fold
from experiments.lexicon import read_lexicon
from experiments.settings import Settings
from experiments.stimuli.mesh import Mesh
from models.errors import InputError

DEFAULTS = Path(str(files("experiments") / "defaults"))
BUILT_IN = Path(str(files("experiments.stimuli") / "objects"))
_BLANK = re.compile(r"\{(\w+)\}")


def fill(text: str, values: dict[str, str]) -> str:
    """A text of text.toml, with its {names} filled in."""
    return _BLANK.sub(lambda blank: values[blank[1]], text)


@dataclass(frozen=True)
class Study:
    folder: Path
    settings: Settings
    consent: str  # Markdown, like the next
    debrief: str
    text: dict[str, str]

    @property
    def objects(self) -> list[str]:
        return _object_names(self.folder / "objects")

    @property
    def launch_marker(self) -> Path:
        """Exists once a task is live, so that a lost database is not taken for a new pilot."""
        return self.folder / "launched"

    @property
    def withdrawals(self) -> Path:
        """The pseudonyms of those who withdrew, kept where a restore cannot bring them back."""
        return self.folder / "withdrawn.txt"

    def mesh(self, name: str) -> Mesh:
        return Mesh.read(mesh_path(self.folder, choose(name, self.objects, "object in this study")))

    def add_object(self, name: str, mesh: Mesh) -> Path:
        """Store an object, in place of any of that name."""
        if not re.fullmatch(r"[^\W_][\w -]{0,59}(?<! )", name):
            raise InputError(
                f"{name!r} cannot name an object; give --name with up to 60 letters, digits, "
                "spaces, hyphens or underscores"
            )
        name = next((known for known in self.objects if fold(known) == fold(name)), name)
        path = mesh_path(self.folder, name)
        path.parent.mkdir(exist_ok=True)
        unfinished = path.with_suffix(".unfinished")
        unfinished.write_bytes(mesh.to_ply())
        return unfinished.replace(path)


def is_study(folder: Path) -> bool:
    return (folder / "study.toml").is_file()


def load_study(folder: Path | str) -> Study:
    """Read and check a study folder."""
    folder = Path(folder)
    if not is_study(folder):
        raise InputError(f"{folder} has no study.toml; make a study with `viewchain init`")
    return Study(
        folder,
        _read_settings(folder / "study.toml"),
        read_text(folder / "consent.md"),
        read_text(folder / "debrief.md") if (folder / "debrief.md").exists() else "",
        _read_wording(folder / "text.toml"),
    )


def create_study(folder: Path, objects: list[str], **changes: Any) -> Study:
    """Make a study folder with built-in objects. ``changes`` go into study.toml."""
    names = [choose(name, _object_names(BUILT_IN), "built-in object") for name in objects]
    for default in DEFAULTS.iterdir():
        if (folder / default.name).exists():
            raise InputError(f"{folder / default.name} exists already; choose another folder")
    folder.mkdir(parents=True, exist_ok=True)
    for default in DEFAULTS.iterdir():
        (folder / default.name).write_bytes(default.read_bytes())
    edit_settings(folder, id=secrets.token_hex(8), **changes)

    study = load_study(folder)
    for name in names:
        credits = study.add_object(name, Mesh.read(BUILT_IN / f"{name}.ply")).with_name(
            "CREDITS.md"
        )
        credits.write_bytes((BUILT_IN / credits.name).read_bytes())
    return study


def edit_settings(folder: Path, **changes: Any) -> None:
    """Change keys of study.toml, and keep its comments."""
    import tomlkit

    document: Any = tomlkit.parse(read_text(folder / "study.toml"))
    _merge(document, changes)
    unfinished = folder / "study.unfinished"
    unfinished.write_text(tomlkit.dumps(document), "utf-8")
    unfinished.replace(folder / "study.toml")


def _merge(table: Any, changes: dict[str, Any]) -> None:
    for key, value in changes.items():
        if isinstance(value, dict) and key in table:
            _merge(table[key], value)
        else:
            table[key] = value


def _object_names(folder: Path) -> list[str]:
    return sorted(path.stem for path in folder.glob("[!.]*.ply"))


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f'{path}: {error}. Text goes in straight "quotes", and decimals take a point'
        ) from None


def _read_settings(path: Path) -> Settings:
    settings = _read_toml(path)
    naming = settings.get("naming")
    if isinstance(naming, dict) and isinstance(naming.get("words"), str):
        if not (lexicon := path.parent / naming["words"]).is_file():
            raise InputError(
                f"{path}: naming.words names the file {lexicon}, which is missing. Put it back, or "
                "remove that line for the default words"
            )
        naming["words"] = read_lexicon(lexicon)
    try:
        return Settings.model_validate(settings)
    except ValidationError as invalid:
        raise InputError("\n".join(f"{path}: {_explain(e)}" for e in invalid.errors())) from None


def _explain(error: Any) -> str:
    key = ".".join(map(str, error["loc"]))
    if error["type"] != "extra_forbidden":
        return f"{key} is {error['input']!r:.60}: {error['msg'].removeprefix('Value error, ')}"
    table: Any = Settings
    for step in error["loc"][:-1]:
        table = get_args(table)[0] if isinstance(step, int) else table.model_fields[step].annotation
    return _unknown(key, error["loc"][-1], list(table.model_fields))


def _unknown(key: str, name: str, known: list[str]) -> str:
    close = get_close_matches(name.lower(), known, n=1)
    remedy = f"did you mean {close[0]}?" if close else f"the keys are {', '.join(known)}"
    return f"{key} is not a known key; {remedy}"


def _read_wording(path: Path) -> dict[str, str]:
    """The study's own text, over the default."""
    defaults = _read_toml(DEFAULTS / path.name)
    own = _read_toml(path) if path.exists() else {}
    for key, value in own.items():
        if key not in defaults:
            raise InputError(f"{path}: {_unknown(key, key, list(defaults))}")
        if not isinstance(value, str):
            raise InputError(f'{path}: {key} must be text in "quotes"')
        known = set(_BLANK.findall(defaults[key]))
        if task := re.fullmatch(r"advert_(\w+)|(\w+?)_(matching_)?instructions", key):
            known = set(Settings().task(task[1] or task[2]).figures(""))
        for name in set(_BLANK.findall(value)) - known:
            raise InputError(
                f"{path}: {key} has {{{name}}}, which cannot be filled in; it may use "
                f"{', '.join(sorted(known)) or 'no such name'}"
            )
    text = defaults | own
    if not re.fullmatch(r"[a-zA-Z]{2,3}(-[a-zA-Z]{4})?(-([a-zA-Z]{2}|\d{3}))?", text["language"]):
        raise InputError(f"{path}: language must be a tag such as en, de or pt-BR")
    return text
