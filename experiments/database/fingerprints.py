"""One-way hashes: of secrets, and of the ids by which recruiters know people."""

import hashlib
from functools import lru_cache

from viewchain.experiments.design.recruiters import RECRUITERS, Identity

# scrypt's work factors. A short id can be found by trying them all, so each try is made slow.
_QUICK, _SLOW = 2, 2**15


def digest(secret: str) -> str:
    """Hash a long random secret, so that a copy of the database lets nobody use it."""
    return hashlib.sha256(secret.encode()).hexdigest()


@lru_cache(maxsize=4096)
def fingerprint(text: str, *, recruiter: str, study_id: str) -> str:
    """Hash a text that is made from a recruiter's id, with the study's id as the salt.

    Stored data depend on this, so it must never change.
    """
    work = _SLOW if RECRUITERS[recruiter].short_ids else _QUICK
    salt = f"viewchain {study_id}".encode()
    return hashlib.scrypt(text.encode(), salt=salt, n=work, r=8, p=1, maxmem=2**26, dklen=32).hex()


def claim_of(identity: Identity, task: str, object_name: str, *, study_id: str) -> str:
    """Name who was recruited to do what, in a way that is the same whenever they come."""
    recruited = f"{identity.person} {task} {identity.submission or object_name}"
    return fingerprint(digest(recruited), recruiter=identity.recruiter, study_id=study_id)
