"""Most of a daily command's time is imports, so what each may load is pinned."""

import json
import subprocess
import sys

import pytest
from typer.main import get_command

from pratique.ledger.book import Ledger
from pratique_cli.main import _DAILY, build_app
from tests.ledger.records import answers, begin

PROGRAM = "import atexit, sys, pratique_cli.main as m; atexit.register(lambda: print(*sys.modules)); m.main()"
NEVER = {"rich", "kubernetes.client"}


@pytest.mark.parametrize(
    ("command", "loaded", "left_out"),
    [
        ("explain support --kubeconfig config", "aiohttp", {"numpy", "sqlalchemy", "pratique.profile.spec"}),
        ("traces --ledger ledger.db", "sqlalchemy", {"numpy", "aiohttp", "pratique.profile.spec"}),
        ("status --ledger ledger.db", "numpy", {"aiohttp"}),
    ],
)
def test_a_command_loads_only_what_it_needs(tmp_path, command, loaded, left_out):
    with Ledger.open(tmp_path / "ledger.db") as ledger:
        begin(ledger)
        ledger.append("bank/support", answers(30))
    entries = {"context": {"cluster": "c", "user": "c"}, "cluster": {"server": "https://127.0.0.1:1"}}
    config = {f"{part}s": [{"name": "c", part: entry}] for part, entry in entries.items()}
    config |= {"current-context": "c", "users": [{"name": "c", "user": {"token": "t"}}]}
    (tmp_path / "config").write_text(json.dumps(config))
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM, *command.split()], cwd=tmp_path, capture_output=True, text=True
    )
    modules = set(done.stdout.splitlines()[-1].split())
    assert "Traceback" not in done.stderr
    assert (loaded in modules, modules & (NEVER | left_out)) == (True, set())


def test_each_daily_command_is_in_the_module_that_is_loaded_for_it():
    for name in (name for names in _DAILY.values() for name in names):
        assert name in get_command(build_app(name)).commands
