"""Feeds the work queue from kopf's watches and from the ledger, and hands the work to the reconcilers."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import kopf

from pratique.errors import PratiqueError
from pratique.ledger.service.client import LedgerClient
from pratique.ledger.service.messages import Position
from pratique.tasks import Supervisor
from pratique_operator import kinds
from pratique_operator.kinds import Kind, Object
from pratique_operator.kube import Kube, KubeError
from pratique_operator.manifests.common import Installation
from pratique_operator.reconcile.accounts import reconcile_accounts
from pratique_operator.reconcile.audit import reconcile_audit
from pratique_operator.reconcile.context import Context
from pratique_operator.reconcile.model import reconcile_model
from pratique_operator.reconcile.profile import reconcile_profile
from pratique_operator.runtime.cache import (
    FIELD_SELECTORS,
    LABEL_SELECTORS,
    WATCHED,
    Cache,
    evict_deleted,
)
from pratique_operator.runtime.queue import Work, WorkQueue
from pratique_operator.runtime.triggers import affected_by, around_model
from pratique_operator.runtime.writes import Writes

TRAFFIC_REFRESH_SECONDS = 5
WATCH_SECONDS = 30
SWEEP_SECONDS = 120

_RECONCILERS = {
    kinds.DOMAIN_PROFILE: reconcile_profile,
    kinds.MODEL_DEPLOYMENT: reconcile_model,
    kinds.AUDIT_RUN: reconcile_audit,
    kinds.SERVICE_ACCOUNT: reconcile_accounts,
}


class Controller:
    def __init__(self, kube: Kube, ledger: LedgerClient, installation: Installation) -> None:
        cache = Cache()
        self._context = Context(cache, Writes(kube, cache), ledger, installation, kube)
        self._kube = kube
        self._queue = WorkQueue()
        self._listed = asyncio.Event()

    async def run(self, tasks: Supervisor) -> None:
        """Returns when the process is told to stop."""
        registry = kopf.OperatorRegistry()
        for kind in WATCHED:
            self._watch(registry, kind)
        kopf.on.login(registry=registry)(kopf.login_via_client)
        tasks.keep("the work queue", self._work)
        tasks.keep("following the ledger", self._follow_ledger)
        tasks.every("the sweep for deleted objects", SWEEP_SECONDS, self._sweep, delay=SWEEP_SECONDS)
        await kopf.operator(registry=registry, settings=_settings(), clusterwide=True, standalone=True)

    def _watch(self, registry: kopf.OperatorRegistry, kind: Kind) -> None:
        group, _, version = kind.api_version.rpartition("/")

        # A call of a handler is most of what an event costs, so each event has only one.
        @kopf.index(group, version, kind.plural, id=kind.plural, registry=registry)
        async def changed(body: kopf.Body, **_: Any) -> None:
            seen, replaced = self._context.cache.put(kind, dict(body))
            if replaced:
                self._notice(kind, replaced, deleted=True)
            self._notice(kind, seen, deleted=False)

        def is_wanted(type: str | None, **_: Any) -> bool:
            return type == "DELETED" or not self._listed.is_set()

        @kopf.on.event(
            group, version, kind.plural, id=f"{kind.plural}-event", when=is_wanted, registry=registry
        )
        async def deleted(body: kopf.Body, type: str | None, **_: Any) -> None:
            # kopf holds these back until every kind has been indexed, so from here on the cache is whole.
            self._listed.set()
            if type == "DELETED" and (gone := self._context.cache.drop(kind, body)):
                self._notice(kind, gone, deleted=True)

    def _notice(self, kind: Kind, seen: Object, *, deleted: bool) -> None:
        if deleted:
            self._context.writes.forget(seen)
        if not self._context.writes.is_echo(seen):
            for work in affected_by(self._context.cache, kind, seen):
                self._queue.add(work)

    async def _work(self) -> None:
        await self._listed.wait()
        await self._queue.run(self._reconcile)

    async def _follow_ledger(self) -> None:
        await self._listed.wait()
        known: dict[str, Position] = {}
        async for positions in self._context.ledger.watch_positions():
            self._follow(known, positions)
            known = positions

    async def _sweep(self) -> None:
        if not self._listed.is_set():
            raise PratiqueError("the watches have not listed the cluster's objects")
        for kind in WATCHED:
            with suppress(KubeError):
                for body in await evict_deleted(self._kube, self._context.cache, kind):
                    self._notice(kind, body, deleted=True)

    def _follow(self, before: Mapping[str, Position], after: Mapping[str, Position]) -> None:
        for model in before.keys() | after.keys():
            old, new = before.get(model), after.get(model)
            namespace, _, name = model.partition("/")
            if old and new and old.notable_seq == new.notable_seq:
                if old.seq != new.seq:
                    self._queue.add_within(
                        Work(kinds.MODEL_DEPLOYMENT, namespace, name), TRAFFIC_REFRESH_SECONDS
                    )
            else:
                for work in around_model(self._context.cache, namespace, name):
                    self._queue.add(work, urgent=old is not None)

    async def _reconcile(self, work: Work) -> float | None:
        return await _RECONCILERS[work.kind](self._context, work.namespace, work.name)


class _NoDiffs(kopf.DiffBaseStorage):
    """No handler here asks what changed, and kopf would copy each object it sees to work that out."""

    def build(self, **_: Any) -> kopf.BodyEssence:
        return {}

    def fetch(self, **_: Any) -> None:
        return None

    def store(self, **_: Any) -> None:
        return None


def _settings() -> kopf.OperatorSettings:
    settings = kopf.OperatorSettings()
    settings.persistence.diffbase_storage = _NoDiffs()
    settings.posting.enabled = False
    settings.scanning.disabled = True
    for kind, selector in LABEL_SELECTORS.items():
        settings.watching.label_selectors[kind.api_version, kind.plural] = selector
    for kind, selector in FIELD_SELECTORS.items():
        settings.watching.field_selectors[kind.api_version, kind.plural] = selector
    # A watch that stalls would otherwise stay silent for good.
    settings.watching.server_timeout = WATCH_SECONDS
    settings.watching.client_timeout = WATCH_SECONDS + 5
    settings.watching.connect_timeout = 10
    return settings
