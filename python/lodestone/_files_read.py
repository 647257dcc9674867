"""Notes the user's files that a controller reads, so that a sweep does not resume once one has changed."""

import contextlib
import importlib.util
import os
import sys
import sysconfig
import zlib
from pathlib import Path

# What is read there belongs to the system, to Python or to Lodestone, and not to the study.
SYSTEM_FOLDERS = ("/dev", "/etc", "/proc", "/sys", "/usr/lib", "/usr/share")
PACKAGE_FOLDERS = {"site-packages", "dist-packages"}


class FilesRead:
    """The files that this process has read. Python's audit events also report late imports, and data files."""

    def __init__(self, controller_file: str) -> None:
        self._folder = Path(controller_file).resolve().parent
        others = (*SYSTEM_FOLDERS, sysconfig.get_path("stdlib"), Path(__file__).parent)
        self._excluded_folders = [Path(folder).resolve() for folder in others]
        self._seen: set[str] = set()
        self._new: list[str] = []
        # A compiled module that is left behind would hide an edit made within the same second.
        sys.dont_write_bytecode = True
        sys.addaudithook(self._on_audit_event)

    def take(self) -> list[tuple[str, int]]:
        """Return the files read since the last call, each with its CRC-32.

        A file in the controller's folder is named relative to that folder.
        """
        found = []
        while self._new:
            path = self._source_of(self._new.pop())
            if self._is_user_file(path):
                name = path.relative_to(self._folder) if path.is_relative_to(self._folder) else path
                with contextlib.suppress(OSError):
                    found.append((str(name), zlib.crc32(path.read_bytes())))
        return found

    def _on_audit_event(self, event: str, arguments: tuple[object, ...]) -> None:
        if event == "open":
            path, _, flags = arguments
            is_read = isinstance(flags, int) and flags & os.O_ACCMODE == os.O_RDONLY
        elif event == "import":
            # It has a path only for a compiled extension, which is not opened.
            path = arguments[1]
            is_read = True
        else:
            return
        if isinstance(path, str | bytes | os.PathLike):
            name = os.path.abspath(os.fsdecode(path))
            # A file that the controller wrote before it read it is its own output.
            if name not in self._seen and is_read:
                self._new.append(name)
            self._seen.add(name)

    @staticmethod
    def _source_of(name: str) -> Path:
        try:
            return Path(importlib.util.source_from_cache(name))
        except ValueError:
            return Path(name)

    def _is_user_file(self, path: Path) -> bool:
        if not os.path.isfile(path) or not PACKAGE_FOLDERS.isdisjoint(path.parts):
            return False
        return not any(path.resolve().is_relative_to(folder) for folder in self._excluded_folders)
