"""The package list. All other metadata is in setup.cfg, whose `find:` would omit `data` and `rules`."""

from setuptools import find_packages, setup

setup(packages=[*find_packages(include=["imagery_solver*"]), "imagery_solver.data", "imagery_solver.rules"])
