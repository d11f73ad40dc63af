"""Print the lowest versions that pyproject.toml allows, as a requirements file for pip.

`make test-lowest` installs them. It needs only the standard library, since it runs first.
"""

import tomllib
from pathlib import Path

PYPROJECT = Path(__file__).parents[1] / "pyproject.toml"


def requirements(pyproject: str) -> list[str]:
    """Return all that the text of a pyproject.toml asks for: to build, to run, and as extras."""
    document = tomllib.loads(pyproject)
    project = document["project"]
    found = [*document["build-system"]["requires"], *project["dependencies"]]
    for extra in project["optional-dependencies"].values():
        found.extend(extra)
    # One extra may include others, by naming the project itself.
    return [each for each in found if not each.startswith(f"{project['name']}[")]


def at_lower_bound(requirement: str) -> str:
    """Turn ``pyglet>=2,<3`` into ``pyglet==2,<3``."""
    return requirement.replace(">=", "==")


if __name__ == "__main__":
    for requirement in requirements(PYPROJECT.read_text("utf-8")):
        print(at_lower_bound(requirement))
