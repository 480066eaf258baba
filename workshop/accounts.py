"""Makes the hub's accounts: `python workshop/accounts.py DATA LOGIN [LOGIN ...]`.

Prints each new login with its password, once. DATA/accounts.json keeps only salted hashes.
"""

from __future__ import annotations

import argparse
import hashlib
import hmac
import re
import secrets
import sys
from pathlib import Path
from typing import Any

from npulab.course import records
from npulab.errors import InputError, NpulabError

# It becomes part of a system account's name, a folder and a URL.
LOGIN = re.compile(r"[a-z][a-z0-9_-]{0,23}")
# No letters that are mistaken for each other on a printed slip.
ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"


def read(data: Path) -> dict[str, dict[str, Any]]:
    path = data / "accounts.json"
    return records.read(path, accounts=dict)["accounts"] if path.exists() else {}


def _hash(password: str, salt: str) -> str:
    secret = password.encode(errors="replace")
    return hashlib.scrypt(secret, salt=salt.encode(), n=2**14, r=8, p=1).hex()


def verify(data: Path, login: str, password: str) -> bool:
    # An unknown login takes as long to refuse as a wrong password.
    account = read(data).get(login, {"salt": "", "hash": ""})
    return hmac.compare_digest(_hash(password, account["salt"]), account["hash"])


def add(data: Path, logins: list[str], *, admin: bool, reset: bool) -> dict[str, str]:
    """Gives the new passwords. An account that exists keeps its own, unless `reset`."""
    for login in logins:
        if not LOGIN.fullmatch(login):
            raise InputError(
                f"{login!r} cannot be a login.",
                "Use up to 24 lower-case letters, digits, - and _, starting with a letter.",
            )
    accounts, passwords = read(data), {}
    for login in logins:
        account = accounts.setdefault(login, {"seat": len(accounts), "admin": False})
        account["admin"] |= admin
        if reset or "hash" not in account:
            passwords[login] = "".join(secrets.choice(ALPHABET) for _ in range(12))
            account["salt"] = secrets.token_hex(16)
            account["hash"] = _hash(passwords[login], account["salt"])
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    records.write(data / "accounts.json", {"accounts": accounts})
    (data / "accounts.json").chmod(0o600)
    return passwords


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA", help="the hub's own folder")
    parser.add_argument("logins", nargs="+", metavar="LOGIN")
    parser.add_argument("--admin", action="store_true", help="they may open learners' servers")
    parser.add_argument("--reset", action="store_true", help="new passwords; old logins end")
    args = parser.parse_args()
    for login, password in add(args.data, args.logins, admin=args.admin, reset=args.reset).items():
        print(f"{login},{password}")


if __name__ == "__main__":
    try:
        main()
    except (NpulabError, OSError) as error:
        sys.exit(str(error))
