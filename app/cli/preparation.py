"""Commands that make a study, its objects and its lexicon."""

from functools import partial
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from viewchain.app.cli.common import Jobs, OneCohort, Scheduler, StudyFolder, open_store, start_work
from viewchain.models.errors import InputError

_VIEWS_A_WORKER = 250


def init(
    folder: StudyFolder,
    objects: Annotated[
        list[str] | None,
        typer.Option(
            "--object",
            metavar="NAME",
            help="A built-in object: shoe, teapot, van, clock, camera, coffee_maker, motorcycle or "
            "grand_piano. Repeat for more. Or, alone, hue or orientation.",
        ),
    ] = None,
    tasks: Annotated[
        list[str] | None,
        typer.Option(
            "--task", metavar="TASK", help="A task to host, in place of the usual. Repeat for more."
        ),
    ] = None,
) -> None:
    """Make a study folder with a commented study.toml."""
    from viewchain.experiments.design.creation import create_study

    study = create_study(folder, objects or [], tasks=tasks or ())
    typer.echo(f"Made {folder}, with study.toml, consent.md and text.toml for you to edit.")
    if study.objects:
        typer.echo(f"Objects: {', '.join(study.objects)}. Try it: viewchain serve {folder}")
    elif not any(hosted.task.kind for hosted in study.tasks.values()):
        typer.echo(f"Try it: viewchain serve {folder}")
    else:
        typer.echo(f"It has no objects yet. Add one: viewchain add-object {folder} MESH")


def add_object(
    folder: StudyFolder,
    mesh: Annotated[Path, typer.Argument(help="A 3DS, OBJ, STL, PLY, GLB, glTF, DAE or FBX file.")],
    name: Annotated[str | None, typer.Option(help="By default, the file's name.")] = None,
    up: Annotated[
        str | None, typer.Option(metavar="AXIS", help="The file's up axis, such as y, z or -z.")
    ] = None,
    front: Annotated[
        str | None, typer.Option(metavar="AXIS", help="The file's axis that the object faces.")
    ] = None,
    triangles: Annotated[int, typer.Option(min=500, help="Simplify to about this many.")] = 50_000,
    keep_transparent: Annotated[
        bool, typer.Option("--keep-transparent", help="Draw glass solid; do not leave it out.")
    ] = False,
) -> None:
    """Bring a 3D model into a study, and draw a preview to check its up and front."""
    from viewchain.experiments.design.study import load_study
    from viewchain.experiments.running import objects
    from viewchain.experiments.stimuli.formats import read_model
    from viewchain.experiments.stimuli.prepare import prepare
    from viewchain.experiments.stimuli.symmetry import find_symmetry

    study = load_study(folder)
    name = name or mesh.stem
    objects.require_replaceable(study, name)  # before the slow part
    model = read_model(mesh)
    try:
        prepared = prepare(model, up, front, triangles, keep_transparent)
    except InputError as error:
        raise InputError(f"{mesh}: {error}") from None
    added = objects.add_object(study, name, prepared)

    verb = "Replaced" if added.replaced else "Added"
    typer.echo(f"{verb} {added.name}: {len(prepared.mesh.faces):,} triangles.")
    for note in prepared.notes:
        typer.echo(note)
    if symmetry := find_symmetry(prepared.mesh):
        typer.echo(
            f"Warning: it looks almost the same after a turn of {symmetry.angle_deg:.0f}°. With so "
            "symmetric an object, a response that looks right can be scored as wrong.",
            err=True,
        )
    typer.echo(
        f"Look at {added.preview}. It was made with --up={added.axes['top']} "
        f"--front={added.axes['front']}.\nIf its top or front is wrong, run this again with the "
        "axes written above the right pictures."
    )


def render(
    folder: StudyFolder,
    object_name: Annotated[str, typer.Option("--object", metavar="NAME")],
    out: Annotated[Path, typer.Option(metavar="FOLDER")],
    views: Annotated[int | None, typer.Option(min=1, help="Only the first so many.")] = None,
    size: Annotated[int, typer.Option(min=16, max=2048, help="Width and height in pixels.")] = 512,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Write a PNG of each naming view with pyrender, and their rotations in views.csv."""
    from viewchain.experiments.design.study import load_study
    from viewchain.experiments.files.output import staged
    from viewchain.experiments.files.tables import write_table
    from viewchain.experiments.running.lexicon import naming_task
    from viewchain.experiments.stimuli.offscreen import render_views

    study = load_study(folder)
    kind = study.kind
    mesh, chosen = study.mesh(object_name), naming_task(study).first_views(views)
    rows = [{"view": n, "file": f"{n:04}.png", **kind.cells(v)} for n, v in enumerate(chosen)]
    blocks = [chosen[at : at + _VIEWS_A_WORKER] for at in range(0, len(chosen), _VIEWS_A_WORKER)]
    workers, draw = (
        start_work("render", out, jobs, scheduler),
        partial(render_views, mesh, study.settings.display, size),
    )
    with staged(out, "render") as scratch:
        for png, row in zip(
            chain.from_iterable(workers.stream(draw, blocks, "Rendering")), rows, strict=True
        ):
            (scratch / row["file"]).write_bytes(png)
        columns = ("view", "file", *kind.table_columns())
        write_table(scratch / "views.csv", columns, kind.with_derived_cells(rows))
    typer.echo(f"Wrote {out}. Pictures: {len(rows):,}.")


def lexicon(
    folder: StudyFolder,
    words: Annotated[
        Path | None, typer.Option(metavar="CSV", help="A words.csv, in place of the study's own.")
    ] = None,
    cohort: OneCohort = None,
    min_people: Annotated[int, typer.Option(min=1, help="Keep words given by so many.")] = 2,
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite lexicon.csv.")] = False,
) -> None:
    """Turn the volunteered words into a lexicon, for you to group and the naming task to use."""
    from viewchain.experiments.dataset.lexicon import FILE
    from viewchain.experiments.dataset.limits import MAX_LEXICON
    from viewchain.experiments.running.lexicon import make_lexicon

    with open_store(folder) as store:
        given, kept = make_lexicon(
            store, min_people=min_people, words=words, cohort=cohort, replace=replace
        )
    path = folder / FILE
    typer.echo(
        f"Wrote {path}. Of {len(given.people)} words from {given.participants} participants "
        f"({', '.join(sorted(given.provenance))}), {len(kept)} came from {min_people} or more."
    )
    if len(kept) > MAX_LEXICON:
        typer.echo(f"Only the first {MAX_LEXICON} have a group, since a lexicon holds no more.")
    typer.echo(
        "The naming task now offers the names in its group column. Give synonyms the same group, "
        "and empty it to drop a word. Then restart `viewchain serve`."
    )
