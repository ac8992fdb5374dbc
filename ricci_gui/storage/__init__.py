"""Documents on disk: `.ricci` files, the copy that each exported figure carries, and unsaved work."""

from ricci_gui.storage.disk import resource, write_atomically
from ricci_gui.storage.documents import SUFFIX, decode, encode, is_document, save
from ricci_gui.storage.figures import FIGURE_SUFFIXES, stamp
from ricci_gui.storage.opening import open_data, open_file

__all__ = [
    "FIGURE_SUFFIXES",
    "SUFFIX",
    "decode",
    "encode",
    "is_document",
    "open_data",
    "open_file",
    "resource",
    "save",
    "stamp",
    "write_atomically",
]
