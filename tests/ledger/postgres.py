"""A real PostgreSQL server for the length of a test run."""

import os
import subprocess
from contextlib import contextmanager
from itertools import count
from urllib.parse import urlsplit

import psycopg

from pratique_cli.demo.clusters.network import free_port
from pratique_cli.demo.clusters.programs import programs
from tests.cluster.stage import eventually

# PostgreSQL refuses to run as root, which CI is.
_A_USER = ["unshare", "--user", "--map-user=1000", "--map-group=1000"]
AS_A_USER = _A_USER if os.geteuid() == 0 else []
_numbers = count()


@contextmanager
def postgres(folder, fsync="off", inside=()):
    """Gives a function that makes an empty database and returns its URL. `inside` enters a namespace."""
    binaries, port = programs("postgresql"), free_port()
    setup = [binaries / "initdb", "-D", folder, "-U", "pratique", "--auth=trust", "--no-sync", "-E", "UTF8"]
    setup += ["--wal-segsize=1"] if inside else []
    subprocess.run([*inside, *(_A_USER if inside else AS_A_USER), *setup], check=True, capture_output=True)
    options = ["-p", str(port), "-h", "127.0.0.1", "-k", "", "-c", f"fsync={fsync}"]
    server_url = f"postgresql://pratique@127.0.0.1:{port}"

    def new_database():
        name = f"ledger{next(_numbers)}"
        with psycopg.connect(f"{server_url}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server_url}/{name}"

    command = [*inside, *(_A_USER if inside else AS_A_USER), binaries / "postgres", "-D", folder, *options]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
        try:
            is_ready = [binaries / "pg_isready", "-q", "-d", server_url]
            eventually(lambda: subprocess.run(is_ready).returncode == 0, "PostgreSQL starts")
            yield new_database
        finally:
            server.send_signal(3)


@contextmanager
def pgbouncer(folder, url):
    """Gives the URL of the same database behind a pooler that lends a connection for one transaction."""
    server, port = urlsplit(url), free_port()
    (folder / "users").write_text('"pratique" ""\n')
    (folder / "pgbouncer.ini").write_text(
        f"[databases]\n* = host=127.0.0.1 port={server.port}\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        f"auth_type = trust\nauth_file = {folder}/users\npool_mode = transaction\ndefault_pool_size = 2\n"
        "server_round_robin = 1\n"
    )
    pooled = f"postgresql://pratique@127.0.0.1:{port}{server.path}"
    with subprocess.Popen([*AS_A_USER, "/usr/sbin/pgbouncer", "-q", folder / "pgbouncer.ini"]) as pooler:
        try:
            is_ready = [programs("postgresql") / "pg_isready", "-q", "-d", pooled]
            eventually(lambda: subprocess.run(is_ready).returncode == 0, "PgBouncer starts")
            yield pooled
        finally:
            pooler.kill()
