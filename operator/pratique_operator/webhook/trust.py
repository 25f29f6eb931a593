"""Makes the API server trust the webhook. The chart cannot, since the certificate is made in the cluster."""

from base64 import b64encode
from contextlib import suppress

from pratique_operator import names
from pratique_operator.kinds import WEBHOOK_CONFIGURATION, dig
from pratique_operator.kube import Kube, KubeError


async def keep_trusted(kube: Kube, certificate: str) -> None:
    bundle = b64encode(certificate.encode()).decode()
    with suppress(KubeError):  # The next check tries again.
        found = await kube.get(WEBHOOK_CONFIGURATION, None, names.WEBHOOK)
        patch = [
            {"op": "add", "path": f"/webhooks/{number}/clientConfig/caBundle", "value": bundle}
            for number, each in enumerate(dig(found, "webhooks", default=[]))
            if each["clientConfig"].get("caBundle") != bundle
        ]
        if patch:
            path = WEBHOOK_CONFIGURATION.path(None, names.WEBHOOK)
            await kube.call("PATCH", path, patch, "application/json-patch+json")
