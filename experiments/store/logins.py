"""The dashboard's password, and who is logged in with it."""

import secrets
import time

from sqlalchemy import Connection, func, select

from viewchain.experiments.database import records
from viewchain.experiments.database.fingerprints import digest
from viewchain.experiments.database.tables import logins, passwords
from viewchain.experiments.store.opening import Store

LOGIN_LASTS_S = 12 * 3600
_NAME = "dashboard"


def set_password_hash(store: Store, password_hash: str) -> None:
    """Replace the password, which ends every login."""
    with store.write_records() as connection:
        records.put(connection, passwords, now=time.time(), name=_NAME, hash=password_hash)


def get_password_hash(connection: Connection) -> str | None:
    return connection.scalar(select(passwords.c.hash).filter_by(name=_NAME))


def log_in(connection: Connection) -> str:
    """Begin a login, and return the token that stands for it."""
    token, now = secrets.token_hex(16), time.time()
    connection.execute(logins.delete().where(logins.c.expires_at < now))
    login = {"sha256": _key(connection, token), "expires_at": now + LOGIN_LASTS_S}
    connection.execute(logins.insert(), login)
    return token


def is_logged_in(connection: Connection, token: str) -> bool:
    current = (logins.c.sha256 == _key(connection, token)) & (logins.c.expires_at > time.time())
    return bool(connection.scalar(select(func.count()).where(current)))


def log_out(connection: Connection, token: str) -> None:
    connection.execute(logins.delete().filter_by(sha256=_key(connection, token)))


def _key(connection: Connection, token: str) -> str:
    """A token is good only under the password that it was given for."""
    return digest(f"{token} {get_password_hash(connection)}")
