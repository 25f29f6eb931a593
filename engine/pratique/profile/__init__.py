"""Domain profiles: what an organisation asks of its models."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pratique.profile.loading import load_profile
    from pratique.profile.profile import Profile

__all__ = ["Profile", "load_profile"]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        """The table of metrics can so be read without the schema, which takes long to load."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.loading"), name)
