"""Print Binder, class server and Colab links, and the README badge, for a copy of the course."""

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
# A hub, which may lie under a path, or one of its pages.
HUB = re.compile(r"(https?://[^/?#@\s]+(?:/[^/?#\s]+)*?)(?:/(?:hub|user)/\S*|/hub|/)?(?:[?#]\S*)?")


def run(options: argparse.Namespace) -> int:
    address = ADDRESS.fullmatch(options.url.strip())
    if not address or (address["host"] == "github.com" and address["path"].count("/") != 1):
        raise UserError("Give the address of the repository itself: https://HOST/OWNER/NAME.")
    host, path = address["host"], address["path"].removesuffix(".git")
    tag = options.tag or address["ref"] or "main"
    if not NAME.fullmatch(tag):
        raise UserError(f"{tag!r} cannot be used as a tag. Try letters, digits, dots and hyphens.")
    if not (hub := HUB.fullmatch(options.hub.strip())):
        raise UserError("Give --hub the address at which learners log in: https://HOST.")
    repository, lessons = f"https://{host}/{path}", [p.name for p in notebooks.lesson_paths()]

    source = f"gh/{path}" if host == "github.com" else f"git/{quote(repository, safe='')}"
    opening = urlencode({"urlpath": f"lab/tree/work/{lessons[0]}"})
    binder = f"https://mybinder.org/v2/{source}/{quote(tag, safe='')}?{opening}"
    print(f"Binder\n{binder}\n")
    print(f"README badge\n[![Launch on Binder](https://mybinder.org/badge_logo.svg)]({binder})\n")

    print("Class server: for another lesson, change the file's name")
    print(f"{hub[1]}/hub/user-redirect/lab/tree/regression/{lessons[0]}")

    if host != "github.com":
        print("\nColab opens notebooks only from GitHub.")
        return 0
    print(f"\nColab: in each lesson, first run\n%pip install --no-deps git+{repository}@{tag}")
    for lesson in lessons:
        print(f"https://colab.research.google.com/github/{path}/blob/{tag}/notebooks/{lesson}")
    return 0
