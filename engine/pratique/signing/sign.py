"""Signs a readmission statement with the approver's own tool."""

import subprocess
from pathlib import Path

from pratique.errors import InputError
from pratique.signing import NAMESPACE


def sign(statement: str, key: Path | str) -> str:
    """ssh-keygen asks at the terminal for any passphrase or touch."""
    command = ["ssh-keygen", "-q", "-Y", "sign", "-n", NAMESPACE, "-f", str(Path(key).expanduser())]
    signing = subprocess.run(command, input=statement.encode(), stdout=subprocess.PIPE, check=False)
    if signing.returncode:
        raise InputError(f"ssh-keygen could not sign with {key}")
    return signing.stdout.decode()
