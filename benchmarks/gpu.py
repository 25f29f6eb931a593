"""The meter on a real GPU, against nvidia-smi and the driver's own energy counter.

python -m benchmarks.gpu

It needs PyTorch, and one NVIDIA GPU that nothing else uses. The work is a transformer with random weights.
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import fmean
from threading import Event, Thread

import httpx
import pynvml
import torch

from benchmarks.relay_servers import CHAT, MODEL, PRATIQUE, started
from pratique import GpuMeter
from pratique.ledger.book import Ledger
from pratique.meter.cross_check import compare_with_nvidia_smi
from pratique.meter.sharing import JOULES_PER_KWH
from pratique.records import Answer

WIDTH, LAYERS, TOKENS = 4096, 4, 2048
LONE_REQUESTS = {0.03: 12, 0.1: 10, 0.3: 6, 1: 3, 3: 2}
"""How many there are of each length in seconds."""
REST_SECONDS = 0.7
CLIENTS, TRAFFIC_SECONDS = 16, 12
STRANGER = "import torch; torch.zeros(1, device='cuda'); print(flush=True); input()"


class Model:
    def __init__(self) -> None:
        kind = {"device": "cuda", "dtype": torch.bfloat16}
        layer = torch.nn.TransformerEncoderLayer(WIDTH, 32, 4 * WIDTH, batch_first=True, **kind)
        self._network = torch.nn.TransformerEncoder(layer, LAYERS).eval().requires_grad_(False)
        self._input = torch.randn(1, TOKENS, WIDTH, **kind)
        self._thread = ThreadPoolExecutor(1)

    def step(self) -> None:
        """Callers take turns."""
        self._thread.submit(lambda: self._network(self._input).sum().item()).result()

    def work(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            self.step()


def counter() -> tuple[float, float]:
    """The joules and the time when it next moves, since it moves in steps."""
    read, gpu = pynvml.nvmlDeviceGetTotalEnergyConsumption, pynvml.nvmlDeviceGetHandleByIndex(0)
    earlier = read(gpu)
    while (millijoules := read(gpu)) == earlier:
        time.sleep(0.001)
    return millijoules / 1000, time.monotonic()


def against_nvidia_smi(model: Model) -> float:
    """Gives the watts at rest."""
    idle = compare_with_nvidia_smi("all", 3)
    with ThreadPoolExecutor(1) as background:
        background.submit(model.work, 7)
        time.sleep(2)
        busy = compare_with_nvidia_smi("all", 4)
    for name, powers in {"at rest": idle, "under load": busy}.items():
        print(f"{name}: the meter {powers.meter_watts:.1f} W, nvidia-smi {powers.nvidia_smi_watts:.1f} W")
    return idle.meter_watts


def lone_requests(model: Model, idle_watts: float) -> None:
    """The truth is the counter's change from rest to rest, less what rest itself takes."""
    with GpuMeter("all") as meter:
        for seconds, count in LONE_REQUESTS.items():
            shares, watts = [], []
            for _ in range(count):
                before, first = counter()
                time.sleep(random.random() / 10)
                began = time.monotonic()
                with meter.request() as request:
                    model.work(seconds)
                ended, usage = time.monotonic(), request.usage()
                assert usage, meter.unmetered
                time.sleep(REST_SECONDS)
                after, last = counter()
                truth = after - before - idle_watts * (last - first - (ended - began))
                shares.append(usage.energy_kwh * JOULES_PER_KWH / truth)
                watts.append(usage.power_watts)
            print(
                f"alone for {ended - began:.2f} s: {fmean(shares):.0%} of its energy "
                f"({min(shares):.0%} to {max(shares):.0%}), at {min(watts):.0f} to {max(watts):.0f} W"
            )


@contextmanager
def served(model: Model) -> Iterator[str]:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self._reply({"data": [{"id": MODEL}]})

        def do_POST(self) -> None:
            asked = json.loads(self.rfile.read(int(self.headers["content-length"])))
            for _ in range(asked.get("max_tokens", 1)):
                model.step()
            said = {"role": "assistant", "content": f"You asked: {asked['messages'][-1]['content']}"}
            self._reply({"choices": [{"index": 0, "message": said, "finish_reason": "stop"}]})

        def _reply(self, body: object) -> None:
            self.send_response(200)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def through_a_sidecar(model: Model, folder: Path) -> None:
    path, is_over = folder / "ledger.db", Event()

    def client(http: httpx.Client, url: str) -> None:
        while not is_over.is_set():
            asked = [{"role": "user", "content": f"Where is order {random.randrange(10_000)}?"}]
            body = {"model": MODEL, "messages": asked, "max_tokens": random.randint(1, 8)}
            http.post(url + CHAT, json=body).raise_for_status()

    with served(model) as upstream, httpx.Client(timeout=60, trust_env=False) as http:
        command = [*PRATIQUE, "serve", "--upstream", upstream, "--ledger", path, "--gpus", "all", "--port"]
        with started(command, "/v1/models", folder) as sidecar:
            time.sleep(2)
            before, first = counter()
            with ThreadPoolExecutor(CLIENTS) as clients:
                running = [clients.submit(client, http, sidecar.url) for _ in range(CLIENTS)]
                time.sleep(TRAFFIC_SECONDS)
                is_over.set()
            after, last = counter()
            for each in running:
                each.result()
            time.sleep(2)
    with Ledger.open(path, create=False) as ledger:
        answers = [entry.record for entry in ledger.entries(MODEL, [Answer])]
    answers = [each for each in answers if each.lane == "production"]
    metered = [each for each in answers if each.energy_kwh]
    joules = sum(each.energy_kwh for each in metered) * JOULES_PER_KWH
    print(
        f"through a sidecar: {len(metered)} of {len(answers)} answers have figures, which sum to "
        f"{joules / (after - before):.1%} of the counter's change "
        f"and {sum(each.gpu_seconds for each in metered) / (last - first):.1%} of the time"
    )


def cost_and_sharing(model: Model) -> None:
    with GpuMeter("all") as meter:
        cpu = time.process_time()
        time.sleep(3)
        print(f"the meter takes {(time.process_time() - cpu) / 3:.1%} of a core")
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([sys.executable, "-c", STRANGER], **pipes) as stranger:
            stranger.stdout.readline()
            time.sleep(1)
            print(f"beside a second process: {meter.unmetered or 'metered'}")
            stranger.communicate(b"\n")
        time.sleep(3)
        with meter.request():
            model.step()
        print(f"once it has gone: {meter.unmetered or 'metered'}")
        model.work(5)
        print(f"with work outside any request: {meter.unmetered or 'metered'}")


def main() -> None:
    pynvml.nvmlInit()
    print(torch.cuda.get_device_name(), "with driver", pynvml.nvmlSystemGetDriverVersion())
    model = Model()
    model.step()
    time.sleep(3)
    lone_requests(model, against_nvidia_smi(model))
    with tempfile.TemporaryDirectory() as folder:
        through_a_sidecar(model, Path(folder))
    cost_and_sharing(model)


if __name__ == "__main__":
    main()
