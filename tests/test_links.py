import pytest

from course_tools.cli import main


@pytest.fixture
def links(capsys):
    def links(*arguments):
        assert main(["links", *arguments]) == 0
        return capsys.readouterr().out

    return links


def test_every_link_is_pinned_to_the_tag(links):
    text = links("https://github.com/OWNER/course", "--tag", "v1.0")
    for expected in [
        "](https://mybinder.org/v2/gh/OWNER/course/v1.0?urlpath=lab%2Ftree%2Fwork%2F00_start_here",
        "colab.research.google.com/github/OWNER/course/blob/v1.0/notebooks/01_simple_regression",
        "git+https://github.com/OWNER/course@v1.0",
    ]:
        assert expected in text


@pytest.mark.parametrize(
    "arguments",
    [
        "https://github.com/OWNER/course.git --tag v1",
        "git@github.com:OWNER/course.git --tag v1",
        "github.com/OWNER/course/ --tag v1",
        "https://user:token@github.com/OWNER/course --tag v1",
        "https://www.github.com/OWNER/course?tab=readme --tag v1",
        "https://github.com/OWNER/course/tree/v1",
        "https://github.com/OWNER/course/releases/tag/v1",
    ],
)
def test_every_spelling_of_an_address_gives_the_same_links(links, arguments):
    assert links(*arguments.split()) == links("https://github.com/OWNER/course", "--tag", "v1")


def test_another_host_gets_binders_general_form(links):
    text = links("https://git.example.org/group/team/course/-/tree/v1")
    assert "/v2/git/https%3A%2F%2Fgit.example.org%2Fgroup%2Fteam%2Fcourse/v1?" in text
    assert "only from GitHub" in text


@pytest.mark.parametrize("hub", ["https://hub.test", "http://hub.test:8000/class/hubble"])
@pytest.mark.parametrize("page", ["", "/", "/hub", "/hub/login?next=%2Fhub", "/user/me/lab#top"])
def test_any_page_of_a_hub_gives_the_link_to_a_learners_own_copy(links, hub, page):
    link = f"{hub}/hub/user-redirect/lab/tree/regression/00_start_here.ipynb"
    assert link in links("github.com/OWNER/course", "--hub", hub + page).splitlines()


@pytest.mark.parametrize(
    "arguments",
    [
        ["course"],
        ["https://github.com/OWNER"],
        ["github.com/OWNER/course", "--tag", "a;b"],
        ["github.com/OWNER/course", "--hub", "hub.test"],
        ["github.com/OWNER/course", "--hub", "https://me:password@hub.test"],
    ],
)
def test_a_bad_address_or_tag_is_refused(arguments, capsys):
    assert main(["links", *arguments]) == 1
    assert capsys.readouterr().out == ""
