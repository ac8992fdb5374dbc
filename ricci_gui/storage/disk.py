"""Files that ship with the program, and writing that never leaves half a file."""

import hashlib
import os
import shutil
import uuid
from pathlib import Path

from ricci_gui.engine.support.errors import InputError, quoted


def resource(name: str) -> Path:
    """A file that ships with the program: inside an installed package, or beside a checkout."""
    package = Path(__file__).parents[1]
    installed = package / "_resources"
    return (installed if installed.is_dir() else package.parent / "resources") / name


def digest_of(path: Path) -> str | None:
    """The file's SHA-256, or None if it cannot be read."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def free_name(path: Path, remark: str) -> Path:
    """An unused name beside `path`, such as "talk (mine).ricci"."""
    candidate = path.with_stem(f"{path.stem} ({remark})")
    count = 1
    while candidate.exists():
        count += 1
        candidate = path.with_stem(f"{path.stem} ({remark} {count})")
    return candidate


def write_atomically(path: str | Path, content: bytes) -> None:
    """Either the whole new file is there afterwards, or the old one."""
    path = Path(os.path.realpath(path))
    draft = path.parent / f".{uuid.uuid4().hex}.part"
    try:
        if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
            raise InputError(f"Cannot write {quoted(path, 200)}: it is read-only, or not a file")
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:
        if os.path.exists(draft):
            draft.unlink()
        raise InputError(f"Cannot write {quoted(path, 200)}: {error.strerror}") from error
