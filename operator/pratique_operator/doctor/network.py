"""Checks the way out of the cluster, and its address families. No I/O."""

import re
from datetime import UTC, datetime
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

from cryptography import x509
from yarl import URL

from pratique.sidecar.relay.upstream import CANNOT_CONNECT
from pratique_operator.doctor.survey import Advice, Home, Survey
from pratique_operator.kinds import Object, dig


def of_installation(survey: Survey) -> Advice:
    if (platform := survey.platform) is None:
        return
    addresses = [
        each["address"]
        for node in survey.nodes
        for each in dig(node, "status", "addresses", default=[])
        if each["type"] == "InternalIP"
    ]
    if addresses and ":" in addresses[0] and "//$(NODE_IP)" in platform.dcgm_url:
        yield "The nodes' first addresses are IPv6.", "Write [$(NODE_IP)], in brackets, in gpus.exporterUrl."
    if given := survey.sidecar_env.get("HTTPS_PROXY"):
        yield from _proxy(given, is_ipv6_only=bool(addresses) and all(":" in each for each in addresses))
    if platform.trusted_ca:
        yield from _authorities(platform.trusted_ca)


def of_model(survey: Survey, home: Home, model: Object, pods: list[Object]) -> Advice:
    host, variables = _url(dig(model, "spec", "external", "url", default="")).host, survey.sidecar_env
    if (
        host
        and "HTTPS_PROXY" in variables
        and not proxy_bypass_environment(host, {"no": variables["NO_PROXY"]})
    ):
        address = _address(host)
        if address.is_private if address else "." not in host:
            yield (
                f"{host} is inside your network, and is reached through the proxy.",
                "Add it to egress.noProxy.",
            )
    for pod in pods:
        lines = home.logs.get(pod["metadata"]["name"], "").splitlines()
        if cause := next(
            (each.partition(CANNOT_CONNECT)[2] for each in lines[::-1] if CANNOT_CONNECT in each), ""
        ):
            is_distrusted = "certificate" in cause.lower()
            yield (
                f"Its sidecar cannot connect to {host}{cause}",
                "Put its certificate authority, or the proxy's, in egress.caBundle."
                if is_distrusted
                else "Check egress.proxy, and that your NetworkPolicies let the pod out.",
            )
        if re.search(r"--host[=\s',]+\[?::1\b", str(pod["spec"]["containers"])):
            yield "The server listens on ::1 alone, and the sidecar calls 127.0.0.1.", "Bind it to 127.0.0.1."


def _proxy(given: str, *, is_ipv6_only: bool) -> Advice:
    proxy = _url(given)
    if proxy.scheme not in ("http", "https") or not proxy.host:
        yield "egress.proxy is not an HTTP proxy's URL.", "Write it as http://HOST:PORT."
    elif proxy.password:
        yield "egress.proxy holds a password, which every model's pod shows.", "Admit the pods by address."
    elif is_ipv6_only and isinstance(_address(proxy.host), IPv4Address):
        yield (
            "egress.proxy is an IPv4 address, and the nodes have only IPv6.",
            "Give its name or IPv6 address.",
        )


def _authorities(bundle: str) -> Advice:
    change = "Set it again with --set-file egress.caBundle=ca.pem."
    try:
        certificates = x509.load_pem_x509_certificates(bundle.encode())
    except ValueError:
        yield "egress.caBundle holds no certificate in PEM form.", change
        return
    if all(each.not_valid_after_utc < datetime.now(UTC) for each in certificates):
        yield "Every certificate in egress.caBundle has expired.", change


def _url(text: str) -> URL:
    try:
        return URL(text)
    except ValueError:
        return URL()


def _address(host: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None
