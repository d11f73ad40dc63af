"""From the word-list task's answers to the naming task's words."""

import tempfile
from pathlib import Path

from viewchain.experiments.dataset.lexicon import FILE, write_lexicon
from viewchain.experiments.dataset.word_list import WordList, read_word_list
from viewchain.experiments.design.creation import edit_settings
from viewchain.experiments.design.study import Study
from viewchain.experiments.recruitment.gates import get_gate
from viewchain.experiments.running.export import export_task
from viewchain.experiments.store.opening import Store
from viewchain.experiments.tasks.naming import Naming
from viewchain.models.errors import InputError


def make_lexicon(
    store: Store,
    *,
    min_people: int,
    words: Path | None = None,
    cohort: str | None = None,
    replace: bool = False,
) -> tuple[WordList, list[str]]:
    """Write the study's lexicon.csv, and have the naming task offer it.

    ``words`` is a words.csv to read in place of the study's own answers. Returns all the words
    that were given, and those that ``min_people`` gave.
    """
    path = store.folder / FILE
    if path.exists() and not replace:
        raise InputError(f"{path} exists, and may hold your grouping; --replace starts it again")
    with store.database.read() as connection:
        if get_gate(connection, "naming").is_live:
            raise InputError("naming is live, so its lexicon cannot change")
    with tempfile.TemporaryDirectory() as scratch:
        if not words:
            export_task(store.database, Path(scratch), "words", cohort=cohort)
        given = read_word_list(words or Path(scratch, "words.csv"))
    kept = write_lexicon(path, given, min_people)
    edit_settings(store.folder, naming={"words": FILE})
    return given, kept


def naming_task(study: Study) -> Naming:
    """Return the study's naming task, whose views and words a model can be given too."""
    task = study.task(Naming.name)
    assert isinstance(task, Naming)
    return task
