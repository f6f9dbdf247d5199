"""What was handed in, as a tree in which a zip is one more folder."""

import hashlib
import lzma
import re
import shutil
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import count
from pathlib import Path, PurePosixPath

from course_tools.marking.locating import Notebook
from course_tools.notebooks import lesson_paths
from helpers.checking.stored import Unreadable, read_cells

MEGABYTE = 2**20
MAX_MEGABYTES = 50  # of one file
MAX_ZIP_MEGABYTES, MAX_ZIP_FILES = 2000, 50_000  # unpacked, with the zips inside it
MAX_INNER_ZIP_MEGABYTES, MAX_ZIP_DEPTH = 500, 4
CLUTTER = re.compile(r"__MACOSX|__pycache__|Thumbs\.db|desktop\.ini|\._.*|\.(?!.*\.ipynb$).*")
TOO_LARGE = f"is larger than {MAX_MEGABYTES} MB"
DAMAGED = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError)


@dataclass(eq=False)
class Upload:
    """A file, or a folder with ``children``, or a zip, which is both."""

    path: PurePosixPath  # from the folder that is being marked
    stored: Path | None = None
    children: list["Upload"] | None = None
    problem: str = ""

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def stem(self) -> str:
        """Its name without an extension. A folder has none."""
        if self.is_notebook:
            return re.sub(r"(?i)(?<=.)\.ipynb.*", "", self.name)
        return self.path.stem if self.stored else self.name

    @property
    def is_notebook(self) -> bool:
        """Browsers like to save ``a.ipynb`` as ``a.ipynb.json`` or ``a.ipynb.txt``."""
        return self.children is None and ".ipynb" in self.name.lower()

    @cached_property
    def notebook(self) -> Notebook:
        """Its answers. If it cannot be read it has none, and ``problem`` says why."""
        if self.is_notebook and not self.problem:
            try:
                return Notebook(read_cells(self.read()))
            except Unreadable as error:
                self.problem = str(error)
        return Notebook([])

    @property
    def lessons(self) -> set[str]:
        """Those that it, or anything in it, has answers for."""
        return {lesson for upload in self.notebooks() for lesson in upload.notebook.lessons}

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.read()).hexdigest()

    def read(self) -> bytes:
        try:
            return self.stored.read_bytes() if self.stored and not self.problem else b""
        except OSError as error:
            self.problem = f"could not be opened: {error.strerror}"
            return b""

    def walk(self) -> Iterator["Upload"]:
        """Itself, and everything inside it."""
        yield self
        for child in self.children or []:
            yield from child.walk()

    def notebooks(self) -> list["Upload"]:
        return [upload for upload in self.walk() if upload.is_notebook]


@dataclass
class _Room:
    """What a zip, and the zips inside it, may still unpack."""

    size: int = MAX_ZIP_MEGABYTES * MEGABYTE
    files: int = MAX_ZIP_FILES


@dataclass
class Reader:
    """Zips are unpacked into ``scratch`` under numbers, so a member's name never meets the disk."""

    scratch: Path
    ignored: Callable[[Path], bool] = lambda path: False
    numbers: Iterator[int] = field(default_factory=count)

    def read(self, source: Path, path: PurePosixPath) -> Upload:
        try:
            if source.is_symlink() or not (source.is_dir() or source.is_file()):
                # It could lead to someone else's work.
                return Upload(path, problem="is a link, not a file")
            if source.is_file():
                return self._file(source, path, _Room(), depth=0)
            if path.name and (source / "pyvenv.cfg").exists():
                return Upload(path, problem="is a Python environment, and was not read")
            inside = [p for p in sorted(source.iterdir()) if not CLUTTER.fullmatch(p.name)]
        except OSError as error:
            return Upload(path, problem=f"could not be opened: {error.strerror}")
        children = [self.read(p, path / printable(p.name)) for p in inside if not self.ignored(p)]
        return Upload(path, children=children)

    def _file(self, source: Path, path: PurePosixPath, room: _Room, depth: int) -> Upload:
        upload = Upload(path, source)
        if source.suffix.lower() == ".zip":
            try:
                upload.children = self._unpack(source, path, room, depth)
            except Unreadable as error:
                upload.problem = str(error)
            except (*DAMAGED, NotImplementedError):
                upload.problem = "is a corrupt zip"
        elif source.stat().st_size > MAX_MEGABYTES * MEGABYTE:
            upload.problem = TOO_LARGE
        return upload

    def _unpack(self, source: Path, path: PurePosixPath, room: _Room, depth: int) -> list[Upload]:
        if depth == MAX_ZIP_DEPTH:
            raise Unreadable(f"is a zip inside {MAX_ZIP_DEPTH} others, and was not opened")
        with zipfile.ZipFile(source) as archive:
            members = archive.infolist()
            size = sum(member.file_size for member in members)  # `zipfile` reads no more than this
            most = min(room.size, MAX_INNER_ZIP_MEGABYTES * MEGABYTE) if depth else room.size
            if size > most or len(members) > room.files:
                raise Unreadable(
                    f"unpacks to more than {most // MEGABYTE:,} MB or {room.files:,} files, "
                    "and was not opened"
                )
            room.size, room.files = room.size - size, room.files - len(members)
            folders: dict[PurePosixPath, list[Upload]] = {path: []}

            def contents(folder: PurePosixPath) -> list[Upload]:
                if folder not in folders:
                    folders[folder] = []
                    contents(folder.parent).append(Upload(folder, children=folders[folder]))
                return folders[folder]

            for name, member in sorted(((_name(m), m) for m in members), key=lambda pair: pair[0]):
                parts = PurePosixPath(name).parts
                if ".." in parts or re.match(r"/|\w:", name) or len(parts) > 50:
                    unsafe = path / name.replace("/", "\\")
                    folders[path].append(Upload(unsafe, problem="has an unsafe name"))
                elif not parts or any(map(CLUTTER.fullmatch, parts)):
                    continue
                elif name.endswith("/"):
                    contents(path / name)
                else:
                    upload = self._member(archive, member, path / name, room, depth)
                    contents(upload.path.parent).append(upload)
        return folders[path]

    def _member(
        self,
        archive: zipfile.ZipFile,
        member: zipfile.ZipInfo,
        path: PurePosixPath,
        room: _Room,
        depth: int,
    ) -> Upload:
        is_zip = path.suffix.lower() == ".zip"
        stored = self.scratch / f"{next(self.numbers)}{'.zip' * is_zip}"
        if stat.S_ISLNK(member.external_attr >> 16):
            return Upload(path, stored, problem="is a link, not a file")
        if member.flag_bits & 1:
            return Upload(path, stored, problem="is encrypted")
        if member.file_size > MAX_MEGABYTES * MEGABYTE and not is_zip:
            return Upload(path, stored, problem=TOO_LARGE)
        try:
            with archive.open(member) as packed, stored.open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
        except (*DAMAGED, NotImplementedError) as error:
            return Upload(path, stored, problem=f"could not be unpacked: {error}")
        return self._file(stored, path, room, depth + 1)


def _name(member: zipfile.ZipInfo) -> str:
    name = member.filename.replace("\\", "/")
    if not member.flag_bits & 0x800:  # macOS and Linux write UTF-8 without setting its flag
        with suppress(UnicodeError):
            return name.encode("cp437").decode()
    return name


def printable(name: str) -> str:
    """A file's name, without the bytes that are not text."""
    return name.encode(errors="surrogateescape").decode(errors="replace")


def earlier_names(name: str) -> list[str]:
    """A file's name, then what it was before Canvas added ``-1``, or a browser `` (1)``."""
    shorter = re.sub(r"(?<=.)(-\d+|-Copy\d+| ?\(\d+\))((?:\.\w+)*)$", r"\2", name)
    return [name] if shorter == name else [name, *earlier_names(shorter)]


@cache
def lesson_names() -> set[str]:
    """As they were handed out, without the extension."""
    return {path.stem for path in lesson_paths()}
