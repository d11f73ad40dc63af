"""The examples in docstrings run, and print what they show."""

import doctest
import pkgutil
from importlib import import_module

from viewchain import models


def test_the_examples_in_models_run():
    names = [each.name for each in pkgutil.walk_packages(models.__path__, "viewchain.models.")]
    results = [doctest.testmod(import_module(name)) for name in names]
    assert sum(each.attempted for each in results) > 0
    assert sum(each.failed for each in results) == 0
