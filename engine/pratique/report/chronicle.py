"""The decisions, profiles and revisions of one chain, read once for all of a report's parts."""

from typing import NamedTuple

from pratique.gate.lifecycle import Event
from pratique.gate.release.wording import changes
from pratique.gate.statement import profile_changes
from pratique.ledger.book import Ledger
from pratique.records import Decision, Entry, ProfileSet, RevisionSet
from pratique.report.episodes import decisions_in, episodes_of


class Change(NamedTuple):
    seq: int
    at: float
    event: str
    message: str


class Chronicle:
    def __init__(self, ledger: Ledger, model: str, through: int) -> None:
        self.entries = list(ledger.entries(model, [Decision, ProfileSet, RevisionSet], through=through))
        self.decisions = decisions_in(self.entries)
        self.episodes = episodes_of(self.decisions)
        self._profiles = [
            (each.seq, each.record) for each in self.entries if isinstance(each.record, ProfileSet)
        ]
        self._revisions = [
            (each.seq, each.record) for each in self.entries if isinstance(each.record, RevisionSet)
        ]
        self.parts = {record.revision: record.parts for _, record in self._revisions}
        """What each revision is made of."""

    def profile_at(self, seq: int) -> ProfileSet | None:
        return next((profile for set_at, profile in reversed(self._profiles) if set_at <= seq), None)

    def change(self, entry: Entry) -> Change:
        match entry.record:
            case Decision(event=event, message=message, incident=incident, part=part):
                if incident and event == Event.QUARANTINED:
                    message = f"Incident {incident.id}{f', of {part}' if part else ''}. {message}"
            case ProfileSet(name=name, spec=spec):
                event, message = "ProfileSet", f"Profile {name} took effect."
                if before := self.profile_at(entry.seq - 1):
                    message += f" Changes: {'; '.join(profile_changes(before.spec, spec)) or 'none'}."
            case RevisionSet() as asked:
                event, message = "RevisionSet", self._revision_change(entry.seq, asked)
        return Change(entry.seq, entry.at, event, message)

    def _revision_change(self, seq: int, asked: RevisionSet) -> str:
        before = next((record for set_at, record in reversed(self._revisions) if set_at < seq), None)
        if before and before.revision == asked.revision:
            return f"The settings for releasing revision {asked.revision} changed."
        if before and (differences := changes(before.parts, asked.parts)):
            return f"Revision {asked.revision} was asked for, with these changes: {'; '.join(differences)}."
        images = [value for part, value in asked.parts.items() if part.startswith("image")]
        return f"Revision {asked.revision} was asked for{', with ' + ', '.join(images) if images else ''}."
