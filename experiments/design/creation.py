"""Making a study folder, and editing its settings."""

import json
import secrets
import shutil
import textwrap
from collections.abc import Sequence
from decimal import Decimal
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

import tomlkit
from pydantic import BaseModel

from viewchain.experiments.design.settings import DEFAULT_TASKS, DEFAULTS, Settings
from viewchain.experiments.design.study import Study, listed_tasks, load_study, mesh_names
from viewchain.experiments.design.wording import task_text
from viewchain.experiments.files.names import choose
from viewchain.experiments.files.output import move_in, replacing, scratch_in
from viewchain.experiments.files.toml import toml_key, toml_text
from viewchain.experiments.stimuli.display import Display
from viewchain.experiments.tasks import Task
from viewchain.experiments.tasks.stimulus_kinds import STIMULUS_KINDS, VIEWS_3D, StimulusKind
from viewchain.models.errors import InputError

BUILT_IN = Path(str(files("viewchain.experiments.stimuli") / "objects"))
_TASKS_ON_A_CIRCLE = ("memory", "naming")
_LINE_LENGTH = 100


def create_study(
    folder: Path | str, objects: Sequence[str] = (), *, tasks: Sequence[str] = (), **changes: Any
) -> Study:
    """Make a study folder, as ``viewchain init`` does.

    Parameters
    ----------
    folder : path
        Where to make it. No file there is overwritten.
    objects : sequence of str
        Built-in 3D objects, such as "shoe"; or "hue" or "orientation" alone.
    tasks : sequence of str
        The tasks that it hosts. By default, all five of viewchain's own; or on a circle, memory
        and naming.
    **changes
        Keys of study.toml, such as ``memory={"chains": 50}``.

    Returns
    -------
    Study
    """
    folder = Path(folder)
    kind, meshes = _kind_and_meshes(objects)
    usual = DEFAULT_TASKS if kind.has_meshes else _TASKS_ON_A_CIRCLE
    classes = listed_tasks(tuple(tasks) or usual, kind)
    hosted = [task.model_validate(task.defaults_for(kind)) for task in classes]

    with scratch_in(folder) as scratch:
        (scratch / "study.toml").write_text(_study_toml(hosted, kind), "utf-8")
        (scratch / "text.toml").write_text(_text_toml(classes, kind), "utf-8")
        shutil.copyfile(DEFAULTS / "consent.md", scratch / "consent.md")
        if meshes:
            (scratch / "objects").mkdir()
            for file in [*(f"{name}.ply" for name in meshes), "CREDITS.md"]:
                shutil.copyfile(BUILT_IN / file, scratch / "objects" / file)
        edit_settings(scratch, **changes)
        for path in filter(Path.is_file, sorted(scratch.rglob("*"), reverse=True)):
            if (taken := folder / path.relative_to(scratch)).exists():
                raise InputError(f"{taken} exists already; choose another folder")
        move_in(scratch, folder)
    return load_study(folder)


def edit_settings(folder: Path, **changes: Any) -> None:
    """Change keys of study.toml, and keep its comments."""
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


def _kind_and_meshes(objects: Sequence[str]) -> tuple[StimulusKind, list[str]]:
    circles = {name: kind for name, kind in STIMULUS_KINDS.items() if not kind.has_meshes}
    known = [*mesh_names(BUILT_IN), *circles]
    names = list(dict.fromkeys(choose(name, known, "built-in object") for name in objects))
    for name in names:
        if name in circles and len(names) > 1:
            raise InputError(
                f"{name} needs a study of its own, since its margin, words and instructions fit "
                "no other object; run `viewchain init` for each"
            )
        if name in circles:
            return circles[name], []
    return VIEWS_3D, names


def _study_toml(tasks: list[Task], kind: StimulusKind) -> str:
    tables = [_table(task.name, task) for task in tasks]
    shows_stimuli = any(task.kind for task in tasks)
    if shows_stimuli and kind.has_meshes:
        tables.append(_table("display", Display()))
    terms = [
        f"[recruitment.{task.name}]\n"
        + "".join(_line(key, value, "") for key, value in task.default_terms().items())
        for task in tasks
    ]
    defaults = Settings()
    return Template((DEFAULTS / "study.toml").read_text("utf-8")).substitute(
        id=secrets.token_hex(8),
        title=f"A study of {kind.plural}" if shows_stimuli else "A study",
        currency=defaults.currency,
        lease_minutes=_as_toml(defaults.lease_minutes),
        stimulus=kind.name,
        tasks=_as_toml([task.name for task in tasks]),
        first_task=tasks[0].name,
        tables="\n".join(tables),
        terms="\n".join(terms),
    )


def _table(name: str, settings: BaseModel) -> str:
    """The settings that have a description, which becomes their comment."""
    lines = [
        _line(key, getattr(settings, key), field.description)
        for key, field in type(settings).model_fields.items()
        if field.description is not None
    ]
    return f"[{name}]\n{''.join(lines)}"


def _line(key: str, value: Any, comment: str) -> str:
    written = _as_toml(value)
    ending = f"  # {comment}\n" if comment else "\n"
    if isinstance(value, tuple) and len(f"{key} = {written}{ending}") > _LINE_LENGTH:
        # No-break spaces keep each item on one line.
        items = " ".join(f"{_as_toml(item)},".replace(" ", "\xa0") for item in value)
        lines = textwrap.wrap(items, _LINE_LENGTH - 4, break_on_hyphens=False)
        written = "[\n" + "".join(f"    {line}\n" for line in lines).replace("\xa0", " ") + "]"
    return f"{key} = {written}{ending}"


def _as_toml(value: Any) -> str:
    if isinstance(value, Decimal):
        return f"{value:.2f}"
    return json.dumps(value, ensure_ascii=False)


def _text_toml(tasks: list[type[Task]], kind: StimulusKind) -> str:
    """The general text, and then each task's, with the comments of their files."""
    parts = [(DEFAULTS / "text.toml").read_text("utf-8")]
    for task in tasks:
        document = tomlkit.parse((task.folder() / "text.toml").read_text("utf-8"))
        reworded: Any = document.get(kind.name, {})
        for key in list(document):
            if key in reworded:
                document[key] = reworded[key]
            elif key not in task_text(task, kind):
                del document[key]
        parts.append(tomlkit.dumps(document).rstrip() + "\n")
    return "\n".join(parts)
