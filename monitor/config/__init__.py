"""Defines the keys of the config file, and reads it."""

from monitor.config.load import load_config, make_config
from monitor.config.root import Config
from monitor.config.rules import Catalog
from monitor.config.site import Site

__all__ = ["Catalog", "Config", "Site", "load_config", "make_config"]
