"""Print Binder, Colab and nbgitpuller links, and the README badge, for a copy of the repository."""

import argparse
import re
from urllib.parse import quote, urlencode

from course_tools import notebooks
from course_tools.errors import UserError

# What a browser or `git remote -v` shows. A user name or token in front of the host is dropped.
ADDRESS = re.compile(
    r"(?:(?:https?|ssh|git)://)?(?:[^/@\s]+@)?(?:www\.)?(?P<host>[\w-]+(?:\.[\w-]+)+(?::\d+(?=/))?)"
    r"[:/](?P<path>[\w.~-]+(?:/[\w.~-]+)+?)"
    r"(?:(?:/-)?/(?:tree|tags|releases/tag)/(?P<ref>[^?#\s]+?))?/?(?:[?#].*)?"
)
NAME = re.compile(r"\w[\w./+-]*", re.ASCII)


def run(options: argparse.Namespace) -> int:
    address = ADDRESS.fullmatch(options.url.strip())
    if not address or (address["host"] == "github.com" and address["path"].count("/") != 1):
        raise UserError("Give the address of the repository itself: https://HOST/OWNER/NAME.")
    host, path = address["host"], address["path"].removesuffix(".git")
    tag = options.tag or address["ref"] or "main"
    if not NAME.fullmatch(tag):
        raise UserError(f"{tag!r} cannot be used as a tag. Try letters, digits, dots and hyphens.")
    repository, lessons = f"https://{host}/{path}", [p.name for p in notebooks.lesson_paths()]

    source = f"gh/{path}" if host == "github.com" else f"git/{quote(repository, safe='')}"
    opening = urlencode({"urlpath": f"lab/tree/work/{lessons[0]}"})
    binder = f"https://mybinder.org/v2/{source}/{quote(tag, safe='')}?{opening}"
    print(f"Binder\n{binder}\n")
    print(f"README badge\n[![Launch on Binder](https://mybinder.org/badge_logo.svg)]({binder})\n")

    first = f"lab/tree/{path.rpartition('/')[2]}/notebooks/{lessons[0]}"
    query = urlencode({"repo": repository, "branch": tag, "urlpath": first})
    print(f"nbgitpuller\n{options.hub.rstrip('/')}/hub/user-redirect/git-pull?{query}")
    if tag != "main":
        print("nbgitpuller can update only from a branch, so give the tag one of the same name:")
        print(f'git push origin "{tag}^{{}}:refs/heads/{tag}"')

    if host != "github.com":
        print("\nColab opens notebooks only from GitHub.")
        return 0
    print(f"\nColab: in each lesson, first run\n%pip install --no-deps git+{repository}@{tag}")
    for lesson in lessons:
        print(f"https://colab.research.google.com/github/{path}/blob/{tag}/notebooks/{lesson}")
    return 0
