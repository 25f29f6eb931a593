"""Most of a short command's time goes to imports. Some libraries load far more than it needs."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec, module_from_spec


@contextmanager
def leaving_out(*packages: str) -> Iterator[None]:
    """Within the block, these packages' modules load without the packages' own `__init__`.

    A later import of one of the packages runs that as usual. No other thread may import them meanwhile.
    """
    left_out = [name for name in packages if name not in sys.modules]
    try:
        for name in left_out:
            spec = find_spec(name)
            assert spec
            sys.modules[name] = module_from_spec(spec)
        yield
    finally:
        for name in left_out:
            sys.modules.pop(name, None)


def load_statistics() -> None:
    """The few functions of SciPy that a verdict needs. The package around them takes ten times as long."""
    with leaving_out("scipy.special"):
        import_module("scipy.special.cython_special")
