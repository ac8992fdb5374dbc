"""A folder of unsaved work: its document, and each imported file once, named by its hash."""

import contextlib
import shutil
from pathlib import Path

from ricci_gui.document import Document
from ricci_gui.storage.code_free import without_code
from ricci_gui.storage.disk import write_atomically
from ricci_gui.storage.documents import decode, encode

_NAME = "unsaved.ricci"


def write(folder: Path, document: Document) -> None:
    """What the folder held stays readable until the new document is whole."""
    with contextlib.suppress(OSError):  # the first write reports it
        folder.mkdir(parents=True, exist_ok=True)
    document = without_code(document)
    files = {data.digest: data.content for data in document.data()}
    for digest, content in files.items():
        if not (folder / digest).exists():
            write_atomically(folder / digest, content)
    write_atomically(folder / _NAME, encode(document, with_data=False))
    for old in folder.iterdir():
        if old.name not in (*files, _NAME):
            old.unlink()


def read(folder: Path) -> Document:
    def find(digest: str) -> bytes | None:
        return (folder / digest).read_bytes() if digest.isalnum() and (folder / digest).is_file() else None

    return decode((folder / _NAME).read_bytes(), find)


def remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)


def folders_in(root: Path) -> dict[Path, bytes]:
    """Each folder with its document's text, the newest first."""
    found = {}
    for path in root.glob(f"*/{_NAME}"):
        with contextlib.suppress(OSError):  # another window may have removed it meanwhile
            found[path.stat().st_mtime_ns, path.parent] = path.read_bytes()
    return {folder: found[time, folder] for time, folder in sorted(found, reverse=True)}
