"""Bringing a 3D model into a study."""

from dataclasses import dataclass
from pathlib import Path

from viewchain.experiments.database.tables import Cohort
from viewchain.experiments.dataset.folder import mesh_path
from viewchain.experiments.design.study import Study
from viewchain.experiments.files.names import fold
from viewchain.experiments.files.output import replacing
from viewchain.experiments.routing.batches import find_batches
from viewchain.experiments.stimuli.prepare import Prepared, axis_name
from viewchain.experiments.stimuli.sketch import contact_sheet
from viewchain.experiments.store.opening import has_data, open_store
from viewchain.models.errors import InputError
from viewchain.models.rotations import FACES, face_views, views_at


@dataclass(frozen=True)
class AddedObject:
    name: str  # as the study keeps it
    replaced: bool
    preview: Path
    axes: dict[str, str]  # the file's axis that each face has, such as +z


def require_replaceable(study: Study, name: str) -> None:
    """Raise `InputError` unless the study can take a mesh of this name."""
    study.require_meshes()
    if not has_data(study.folder):
        return
    with open_store(study.folder) as store, store.database.read() as connection:
        live = find_batches(connection, cohort=Cohort.LIVE)
    if any(fold(batch.object) == fold(name) for batch in live):
        raise InputError(f"the mesh of {name} is live, so it cannot change")


def add_object(study: Study, name: str, prepared: Prepared) -> AddedObject:
    """Store a prepared model, with a preview by which to check its up and front."""
    require_replaceable(study, name)
    before = study.objects
    name = study.add_object(name, prepared.mesh)

    axes = {face: axis_name(at @ prepared.axes) for face, at in FACES.items()}
    views = {f"{face} (the file's {axes[face]})": view for face, view in face_views().items()}
    views |= {"from the front, above": views_at(35, 25), "from behind, below": views_at(215, -25)}
    preview = mesh_path(study.folder, name).with_suffix(".png")
    with replacing(preview) as path:
        contact_sheet(prepared.mesh, views, study.settings.display).save(path)
    return AddedObject(name, name in before, preview, axes)
