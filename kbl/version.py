"""The installed version, which is slow to look up."""

from importlib.metadata import version

__version__ = version("kbl")
