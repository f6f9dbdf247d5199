"""What the names and notebooks in a folder show about how many people's work it holds."""

import re
import unicodedata
from itertools import combinations, product

from course_tools.marking.uploads import Upload, earlier_names, lesson_names
from course_tools.updating import REFERENCE


def with_work(folder: Upload) -> list[Upload]:
    return [entry for entry in folder.children or [] if entry.notebooks()]


def is_nested(folder: Upload) -> bool:
    """Whether all its notebooks are in further folders."""
    return not any(entry.is_notebook for entry in with_work(folder))


def fork(folder: Upload) -> Upload | None:
    """The first folder at which its work divides under names that could be people's."""
    work = with_work(folder)
    if len(work) == 1:
        return fork(work[0])
    return folder if work and not any(map(_is_a_lesson, work)) else None


def _is_a_lesson(upload: Upload) -> bool:
    return upload.is_notebook and _original(upload) in lesson_names()


def _original(upload: Upload) -> str:
    """The name of a notebook, or of the one that Jupyter or an update duplicated to make it."""
    return re.sub(r"(-Copy\d+|_old_[0-9a-f]{6})+$", "", upload.stem)


def is_a_work_folder(folder: Upload) -> bool:
    """As ``regression-course start`` makes one."""
    entries = folder.children or []
    return any(entry.name == REFERENCE for entry in entries) and any(map(_is_a_lesson, entries))


def only_lessons(folder: Upload) -> bool:
    """Whether it is one learner's, with the lessons as they were handed out."""
    work = with_work(folder)
    as_handed_out = is_a_work_folder(folder) or (bool(work) and all(map(_is_a_lesson, work)))
    return as_handed_out and not rivals(folder)


def rivals(folder: Upload) -> tuple[Upload, Upload] | None:
    """Two copies of one lesson, at any depth, that could be two people's."""
    work = with_work(folder)
    if is_a_work_folder(folder):  # a learner keeps old copies, but a class may have been put here
        work = [entry for entry in work if entry.children or entry.stem.endswith(")")]
    for one, other in combinations(work, 2):
        for a, b in product(one.notebooks(), other.notebooks()):
            duplicated = (
                (a, b) == (one, other) and a.stem != b.stem and _original(a) == _original(b)
            )
            spare = (a is one or b is other) and plain(a.stem) == plain(b.stem)
            same = spare and a.notebook.text == b.notebook.text
            if a.notebook.lessons & b.notebook.lessons and not duplicated and not same:
                return a, b
    return next(filter(None, map(rivals, work)), None)


def was_unpacked(archive: Upload, parent: Upload) -> bool:
    """Whether a zip's files are all beside it, or in a folder of the same name."""
    if not (archive.stored and archive.notebooks()):
        return False
    files = [upload for upload in archive.walk() if upload.children is None]
    beside = {upload.path: upload for upload in parent.walk() if upload.children is None}
    folders = [parent.path / archive.stem]
    if rivals(archive):  # one student's untouched lessons could match anyone's
        folders.append(parent.path)
    for folder in folders:
        twins = [beside.get(folder / file.path.relative_to(archive.path)) for file in files]
        if all(twin and twin.digest == f.digest for twin, f in zip(twins, files, strict=True)):
            return True
    return False


def plain(name: str) -> str:
    """A name without what a second upload of it might differ in."""
    name = name if re.search(r"-\d+$", name) else earlier_names(name)[-1]  # as in `student-2`
    return re.sub(r"[\s_,-]+", "", unicodedata.normalize("NFKC", name).casefold())
