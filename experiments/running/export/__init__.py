"""From the database to a data set folder."""

from viewchain.experiments.running.export.exporting import (
    export,
    export_every_design,
    export_study,
    export_task,
)

__all__ = ["export", "export_every_design", "export_study", "export_task"]
