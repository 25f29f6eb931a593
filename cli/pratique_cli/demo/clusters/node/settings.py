"""The configuration files of the node's daemons."""

import json
from pathlib import Path

from pratique_cli.demo.clusters.node.images import PAUSE

NAME = "node1"
ADDRESS = "10.200.0.1"
POD_RANGE = "10.244.0.0/24"
CNI_PLUGINS = "/usr/lib/cni"


def write_settings(state: Path) -> None:
    bridge = {
        "type": "bridge",
        "bridge": "cni0",
        "isDefaultGateway": True,
        "hairpinMode": True,
        "ipam": {"type": "host-local", "ranges": [[{"subnet": POD_RANGE}]]},
    }
    host_ports = {"type": "portmap", "capabilities": {"portMappings": True}}
    files = {
        "cni/pods.conflist": json.dumps(
            {"cniVersion": "1.0.0", "name": "pods", "plugins": [bridge, host_ports]}
        ),
        "containerd.toml": _containerd(state),
        "kubelet.json": json.dumps(_kubelet(state)),
        "Corefile": _coredns(state),
        "resolv.conf": "",
    }
    (state / "cni").mkdir()
    for name, text in files.items():
        (state / name).write_text(text)


def _containerd(state: Path) -> str:
    return f"""
        version = 2
        root = "{state}/containerd"
        disabled_plugins = ["io.containerd.internal.v1.opt"]
        [plugins."io.containerd.grpc.v1.cri"]
        sandbox_image = "{PAUSE}"
        restrict_oom_score_adj = true  # Root in a container may lack CAP_SYS_RESOURCE.
        disable_apparmor = true
        cni = {{ bin_dir = "{CNI_PLUGINS}", conf_dir = "{state}/cni" }}
    """


def _kubelet(state: Path) -> dict[str, object]:
    return {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "cgroupDriver": "cgroupfs",
        "failCgroupV1": False,
        "failSwapOn": False,
        "oomScoreAdj": 0,
        "address": ADDRESS,
        "tlsCertFile": f"{state}/pki/daemon.crt",
        "tlsPrivateKeyFile": f"{state}/pki/daemon.key",
        "authentication": {"x509": {"clientCAFile": f"{state}/pki/ca.crt"}},
        "clusterDomain": "cluster.local",
        "clusterDNS": [ADDRESS],
        "resolvConf": f"{state}/resolv.conf",
        "volumePluginDir": f"{state}/flex",
        "imageGCHighThresholdPercent": 100,  # A collected image could not be pulled again.
        "evictionHard": {"memory.available": "100Mi"},
    }


def _coredns(state: Path) -> str:
    return f"""
        .:53 {{
            bind {ADDRESS}
            errors
            kubernetes cluster.local in-addr.arpa {{
                kubeconfig {state}/kubeconfig pratique-demo
            }}
        }}
    """
