"""What `pratique serve` remembers when an older copy of its ledger is put back."""

import shutil

from pratique.ledger.book import Ledger
from pratique.ledger.notify.senders import Audience
from pratique.profile import load_profile
from pratique.records import Damaged, Hold
from pratique.sidecar.settings import Settings
from pratique.sidecar.standalone import standalone
from pratique_cli.demo.model import DemoModel
from tests.ledger.receivers import receiver
from tests.ledger.records import sql
from tests.waiting import eventually


async def test_a_later_quarantine_holds_and_a_later_page_is_resolved(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    file, backup = tmp_path / "ledger.db", tmp_path / "backup.db"

    async def serve_until(notices, *records):
        settings = Settings(model="m", revision="r1", upstream=upstream, spool_dir=tmp_path / "spool")
        async with standalone(
            settings, load_profile("generic"), file, "127.0.0.1", 0, None, Audience([hook.url])
        ):
            with Ledger.open(file) as ledger:
                ledger.append("m", records)
                await eventually(
                    lambda: len(hook.taken) >= notices and not sql(ledger, "SELECT count(*) FROM outbox")
                )
                return ledger.standing("m").incident

    with DemoModel().running() as upstream, receiver() as hook:
        await serve_until(0)
        shutil.copy(file, backup)
        incident = await serve_until(2, Hold(cause="manual", reason="Complaint"), Damaged(message="altered"))
        shutil.copy(backup, file)
        assert (await serve_until(3)).id == incident.id
        assert sorted(hook.events()) == ["ChainBroken", "ChainRestored", "Quarantined"]
        file.unlink()
        assert await serve_until(4) is None
        assert hook.events()[3:] == ["IncidentReplaced"]
