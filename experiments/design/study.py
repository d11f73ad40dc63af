"""The study folder: its settings, its tasks, its words and its objects."""

import unicodedata
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from viewchain.experiments.dataset.folder import mesh_path
from viewchain.experiments.design.conditions import Condition, read_task
from viewchain.experiments.design.settings import DEFAULT_TASKS, Recruitment, Settings, Terms
from viewchain.experiments.design.validation import require_table, validate
from viewchain.experiments.design.wording import Text, general_text, read_own_text, task_text
from viewchain.experiments.files.names import choose, fold
from viewchain.experiments.files.output import replacing
from viewchain.experiments.files.text import file_name, read_unicode
from viewchain.experiments.files.toml import read_toml
from viewchain.experiments.stimuli.mesh import Mesh
from viewchain.experiments.tasks import Json, Task
from viewchain.experiments.tasks.registry import installed_tasks, task_class
from viewchain.experiments.tasks.stimulus_kinds import STIMULUS_KINDS, StimulusKind
from viewchain.models.errors import InputError


@dataclass(frozen=True)
class HostedTask:
    """A task as one study runs it."""

    task: Task  # with the settings of its own table, which its conditions vary
    conditions: list[Condition]
    terms: Terms


@dataclass(frozen=True)
class Study:
    """A study folder, read and checked."""

    folder: Path
    settings: Settings
    tasks: dict[str, HostedTask]
    consent: str  # Markdown, like the next
    debrief: str
    own_text: Text  # what text.toml has

    @property
    def kind(self) -> StimulusKind:
        return STIMULUS_KINDS[self.settings.stimulus]

    @property
    def text(self) -> Text:
        """The study's own text, over the default."""
        text = dict(general_text())
        for hosted in self.tasks.values():
            text |= task_text(type(hosted.task), self.kind)
        return text | self.own_text

    @property
    def objects(self) -> list[str]:
        return mesh_names(self.folder / "objects") if self.kind.has_meshes else [self.kind.name]

    def objects_of(self, task: Task) -> list[str]:
        """Return the objects that a task runs on. The empty name stands for none."""
        return self.objects if task.kind else [""]

    def task_called(self, name: str) -> str:
        """Return the name of the hosted task that ``name`` means."""
        return choose(name, self.tasks, "task listed in study.toml")

    def task(self, name: str) -> Task:
        """Return a task with the settings of its own table."""
        return self.tasks[self.task_called(name)].task

    def object_called(self, name: str) -> str:
        return choose(name, self.objects, "object in this study")

    def mesh(self, name: str) -> Mesh:
        self.require_meshes()
        return Mesh.read(mesh_path(self.folder, self.object_called(name)))

    def require_meshes(self) -> None:
        if not self.kind.has_meshes:
            raise InputError(
                f"{self.folder} is a study of {self.kind.plural}, and this needs one of 3D "
                "objects; make that with `viewchain init`"
            )

    def add_object(self, name: str, mesh: Mesh) -> str:
        """Store an object, in place of any of that name. Returns the name as it is kept."""
        self.require_meshes()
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


def mesh_names(folder: Path) -> list[str]:
    return sorted(unquote(path.stem) for path in folder.glob("[!.]*.ply"))


def load_study(folder: Path | str) -> Study:
    """Read and check a study folder. Nothing is downloaded.

    Parameters
    ----------
    folder : path
        A folder with a study.toml, such as `create_study` makes.

    Returns
    -------
    Study

    Raises
    ------
    InputError
        If any of its files has a mistake. The message names the file and the key.
    """
    folder = Path(folder)
    require_study(folder)
    settings, tasks = _read_study_toml(folder / "study.toml")
    kind = STIMULUS_KINDS[settings.stimulus]
    debrief = folder / "debrief.md"
    return Study(
        folder,
        settings,
        tasks,
        consent=read_unicode(folder / "consent.md"),
        debrief=read_unicode(debrief) if debrief.exists() else "",
        own_text=read_own_text(folder / "text.toml", [each.task for each in tasks.values()], kind),
    )


def _read_study_toml(path: Path) -> tuple[Settings, dict[str, HostedTask]]:
    content = read_toml(path)
    recruitment = require_table(content.pop("recruitment", {}), path=path, at="recruitment")
    # The tables of a task that is not listed may stay in the file, and are not read.
    installed = installed_tasks()
    task_tables = {name: content.pop(name) for name in installed if name in content}
    terms_tables = {name: recruitment.pop(name) for name in installed if name in recruitment}

    if "conditions" in content:
        raise InputError(f"{path}: conditions belong to a task, as in [memory.conditions.short]")
    # First the list of tasks, since one that is not installed would leave its tables unexplained.
    listed = {key: content[key] for key in ("stimulus", "tasks") if key in content}
    task_classes = _task_classes(validate(Settings, listed, path=path), path)
    content["recruitment"] = validate(
        Recruitment, recruitment, path=path, at="recruitment", other_keys=installed
    )
    settings = validate(Settings, content, path=path, other_keys=installed)

    tasks = {}
    for each in task_classes:
        table = task_tables.get(each.name, {})
        task, conditions = read_task(each, table, kind=STIMULUS_KINDS[settings.stimulus], path=path)
        terms = _read_terms(task, terms_tables.get(each.name, {}), path)
        tasks[each.name] = HostedTask(task, conditions, terms)
    return settings, tasks


def _task_classes(settings: Settings, path: Path) -> list[type[Task]]:
    try:
        if settings.tasks is None:
            usual = map(task_class, DEFAULT_TASKS)
            return [task for task in usual if settings.stimulus in task.stimulus_kinds]
        return listed_tasks(settings.tasks, STIMULUS_KINDS[settings.stimulus])
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def listed_tasks(names: tuple[str, ...], kind: StimulusKind) -> list[type[Task]]:
    """Return these tasks' classes. Refuses one that a study of this kind cannot host."""
    tasks = [task_class(name) for name in dict.fromkeys(name.strip().lower() for name in names)]
    for task in tasks:
        if kind.name not in task.stimulus_kinds:
            raise InputError(f"the task {task.name} cannot run on {kind.plural}; leave it out")
    return tasks


def _read_terms(task: Task, table: Json, path: Path) -> Terms:
    at = f"recruitment.{task.name}"
    terms = task.default_terms() | require_table(table, path=path, at=at)
    return validate(Terms, terms, path=path, at=at)
