"""Asks language models, through their makers' clients, within a deadline and a budget.

Imports here are relative, since the lab also loads this package under another name.
"""

from .meter import Meter, Unmetered
from .model import Model
from .outcomes import Completion, ModelFailure, Usage
from .settings import (
    LEAGUE_MODEL,
    LEAGUE_PROVIDER,
    MAX_OUTPUT_TOKENS,
    MODEL,
    NO_PROVIDER,
    PROVIDER,
    PROVIDERS,
    Settings,
    SettingsError,
    check_client,
    missing_credentials,
    read_settings,
)

__all__ = [
    "LEAGUE_MODEL",
    "LEAGUE_PROVIDER",
    "MAX_OUTPUT_TOKENS",
    "MODEL",
    "NO_PROVIDER",
    "PROVIDER",
    "PROVIDERS",
    "Completion",
    "Meter",
    "Model",
    "ModelFailure",
    "Settings",
    "SettingsError",
    "Unmetered",
    "Usage",
    "check_client",
    "missing_credentials",
    "read_settings",
]
