"""The versions in pyproject.toml and constraints.txt are ones that a user can install."""

import tomllib
from importlib.metadata import distributions

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from tests.conftest import lacking
from tests.lowest_versions import PYPROJECT, at_lower_bound, requirements

CONSTRAINTS = PYPROJECT.with_name("constraints.txt")
PROJECT = tomllib.loads(PYPROJECT.read_text("utf-8"))["project"]


def pins():
    lines = CONSTRAINTS.read_text("utf-8").splitlines()
    return [Requirement(line) for line in lines if not line.startswith("#")]


def claimed_pythons():
    """Return every release that we claim, since some packages leave out single patch releases."""
    releases = [f"3.{minor}.{patch}" for minor in range(15) for patch in range(20)]
    return list(SpecifierSet(PROJECT["requires-python"]).filter(releases))


def applies(pin, python):
    minor_version = python.rpartition(".")[0]
    environment = {"python_full_version": python, "python_version": minor_version}
    return pin.marker is None or pin.marker.evaluate(environment)


def test_every_pin_supports_every_python_that_we_claim():
    installed = {canonicalize_name(each.name): each for each in distributions()}
    unsupported = {}
    for pin in pins():
        if pin.marker and not pin.marker.evaluate():
            continue  # It is for another Python, so its metadata are not here.
        package = installed.get(canonicalize_name(pin.name))
        if package is None:
            continue  # An extra, or nothing needs it on this system.
        if package.version not in pin.specifier:
            lacking(f"the versions in constraints.txt, such as {pin}")
        supported = SpecifierSet(package.metadata.get("Requires-Python", ""))
        for python in claimed_pythons():
            if applies(pin, python) and python not in supported:
                unsupported[str(pin)] = f"needs Python {supported}"
    assert unsupported == {}


def test_the_lowest_run_holds_every_library_to_one_version():
    """With no bound, or one such as ``>2`` or ``~=2.1``, pip would take the newest version."""
    not_held = []
    for requirement in requirements(PYPROJECT.read_text("utf-8")):
        lowest = Requirement(at_lower_bound(requirement))
        if "==" not in {each.operator for each in lowest.specifier}:
            not_held.append(requirement)
    developers_tools = PROJECT["optional-dependencies"]["dev"]
    assert set(not_held) <= set(developers_tools)
