"""What `check` tells a student is what they are marked, or else a note says why not."""

from dataclasses import replace

import nbformat
import pytest
from nbclient import NotebookClient

from course_tools.marking import marks, runners
from course_tools.marking.locating import FIRST_CELL, exercises
from tests.marking.common import CHECK, RIGHT, grade, lay_out, notebook, rmse, totals, zipped

POWER = "return np.mean((y - y_hat) ** 2) ** {}".format
GOOD, BAD = (rmse(line).replace(CHECK, "") for line in [RIGHT, POWER(1)])
FROM_MODULE = rmse("from mine import P", POWER("P"))
FROM_FILE = rmse(POWER("np.loadtxt('data/p.csv')"))

# The cells, and the order in which the student runs them if it is not from the top.
SESSIONS = {
    "def below": ([BAD, CHECK, GOOD], [0, 1, 2, 1]),
    "def run again": ([BAD, CHECK, GOOD], [0, 1, 2, 1, 2]),
    "helper below": (
        ["def p(): return 1", rmse(POWER("p()")), "def p(): return 0.5"],
        [0, 1, 2, 1],
    ),
    "def above": ([GOOD, BAD, CHECK], [1, 0, 2]),
    "spoilt later": ([GOOD, CHECK, BAD], None),
    "spoilt, rechecked": ([GOOD, CHECK, BAD], [0, 1, 2, 1]),
    "mended, unchecked": ([BAD, CHECK, GOOD], None),
    "line magic": (["%time best = 0.5", rmse(POWER("best"))], None),
    "assigned magic": (["best = %time abs(-0.5)", rmse(POWER("best"))], None),
    "cell magic": (["%%time\nbest = 0.5", rmse(POWER("best"))], None),
    "keywords": ([GOOD.replace("rmse", "f"), "helpers.check(answer=f, id='01/rmse')"], None),
    "id in a variable": ([GOOD.replace("rmse", "f"), "ID = '01/rmse'\nhelpers.check(ID, f)"], None),
    "called late": (
        ["def p(): return P", "ps = [p]", "P = len(ps) / 2", rmse(POWER("ps[0]()"))],
        None,
    ),
    "alias": ([GOOD.replace("rmse", "f"), "from helpers import check as c\nc('01/rmse', f)"], None),
    "global": (["def go():\n    global P\n    P = 0.5", "P = 1\ngo()", rmse(POWER("P"))], None),
    "default": (["p = 0.5", rmse(POWER("p")).replace("y_hat):", "y_hat, p=p):"), "p = 1"], None),
    "sklearn": (
        [
            "from sklearn import get_config, set_config\nset_config(working_memory=2)",
            rmse("import sklearn", POWER("(1 / sklearn.get_config()['working_memory'])")),
        ],
        None,
    ),
    "pandas": (
        ["pd.options.display.max_rows = 2", rmse(POWER("(1 / pd.options.display.max_rows)"))],
        None,
    ),
    "seed": (
        ["np.random.seed(1)", rmse(POWER("(np.random.get_state()[1][0] / 2)"))],
        None,
    ),
    "written": (["%%writefile w.py\nP = 0.5", "from w import P", rmse(POWER("P"))], None),
    "script": (["%%writefile s.py\nQ = 0.5", "%run s.py", rmse(POWER("Q"))], None),
    "saved": (["pd.Series([0.5]).to_pickle('p')", rmse(POWER("pd.read_pickle('p')[0]"))], None),
    "failed cell": ([GOOD, "1 / 0\n" + BAD, CHECK], None),
    "wrong": (["P = [0.5]\ndef spoil(p): p[0] = 1", "spoil(P)", rmse(POWER("P[0]"))], None),
}


def test_marks_agree_with_a_real_kernel(confined, tmp_path):
    where = {"metadata": {"path": tmp_path}}
    client = NotebookClient(nbformat.v4.new_notebook(), resources=where, allow_errors=True)
    told, files = {}, {}
    with client.setup_kernel():
        for name, (sources, order) in SESSIONS.items():
            cells = [*map(nbformat.v4.new_code_cell, [*sources, f"%reset -f\n{FIRST_CELL}"])]
            client.nb.cells = cells
            for count, at in enumerate([len(sources), *(order or range(len(sources)))], start=1):
                client.execute_cell(cells[at], at, execution_count=count)
            client.nb.cells = cells[:-1]
            files[f"{name}.ipynb"] = text = nbformat.writes(client.nb)
            told[name] = int("✓" in text)
    assert {n for n in told if not told[n]} == {"spoilt, rechecked", "mended, unchecked", "wrong"}
    # Without their counts and outputs, nothing shows how these two were run.
    for name in {name for name in SESSIONS if told[name]} - {"def above", "failed cell"}:
        files[f"cleared {name}.ipynb"] = notebook(*SESSIONS[name][0])
    rows = grade(lay_out(tmp_path / "class", files))
    assert totals(rows) == {name[:-6]: told.get(name[:-6], 1) for name in files}
    assert not any(row["notes"] for row in rows.values())


def test_their_own_files_are_there_for_them_alone(confined, tmp_path):
    module, table = notebook(FROM_MODULE), notebook(FROM_FILE)
    on_path = notebook("import sys\nsys.path.append('../src')", "import mine", FROM_MODULE)
    right = {
        "beside": {"a.ipynb": module, "mine.py": "P = 0.5"},
        "package": {
            "a.ipynb": module,
            "mine/__init__.py": "from .x import P",
            "mine/x.py": "P = .5",
        },
        "on path": {"nb/a.ipynb": on_path, "src/mine.py": "P = 0.5"},
        "zip": {"a.ipynb": table, "more.zip": zipped({"data/p.csv": "0.5"})},
        "all zipped": {"hw.zip": zipped({"hw/a.ipynb": table, "hw/data/p.csv": "0.5"})},
    }
    files = {f"{who}/{name}": file for who in right for name, file in right[who].items()}
    files |= {
        "canvas/resent_101_1_a-1.ipynb": module,
        "canvas/resent_101_2_mine-1.py": "P = 0.5",
        "canvas/flat_102_3_a.ipynb": table,
        "canvas/flat_102_4_p.csv": "0.5",
        "loose.ipynb": notebook(FROM_MODULE.replace("mine", "tools")),
        "tools.py": "P = 0.5",
        "other/a.ipynb": module,
        "other/mine.py": "P = 1",
        "no module/a.ipynb": module,
        "no file/a.ipynb": table,
        "no name/a.ipynb": notebook(rmse(POWER("deleted"))),
        "forged/a.ipynb": notebook((BAD + CHECK, 1, "✓ **Right** on all")),
    }
    rows = grade(lay_out(tmp_path / "class", files))
    assert {name: (row["total"], row["notes"]) for name, row in rows.items()} == {
        **dict.fromkeys([*right, "resent", "flat", "loose"], ("1", "")),
        "other": ("0", ""),
        "no module": ("0", "01/rmse: needs a module that is not here (No module named 'mine')"),
        "no file": ("0", "01/rmse: needs a file that is not here (data/p.csv not found.)"),
        "no name": ("0", "01/rmse: uses a name 'deleted' that the notebook does not define"),
        "forged": (
            "0",
            "01/rmse: the notebook shows Right, but the code handed in does not pass here",
        ),
    }


def test_a_parallel_grid_search_runs_in_the_sandbox(confined, tmp_path):
    search = """from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
x = np.arange(20.0)
search = GridSearchCV(Ridge(), {"alpha": [0.5, 50]}, n_jobs=-1)
print(search.fit(x[:, None], x).best_score_)"""
    files = {"a.ipynb": notebook(search, rmse(POWER("search.best_params_['alpha']")))}
    assert totals(grade(lay_out(tmp_path / "class", files))) == {"a": 1}


@pytest.mark.parametrize("options", [[], ["--unconfined"]], ids=["confined", "spawned"])
def test_imports_and_set_up_have_their_own_clock(options, tmp_path, monkeypatch, request):
    if not options:
        request.getfixturevalue("confined")
    monkeypatch.setattr(runners, "START_METHOD", "spawn")
    files = {
        "a/a.ipynb": notebook(
            "import time\nwait = time.sleep(1.2) or 0",
            rmse("wait", "from mine import P", POWER("P")),
        ),
        "a/mine.py": "import time\ntime.sleep(1.2)\nP = 0.5",
    }
    assert totals(grade(lay_out(tmp_path / "class", files), "--timeout", "1", *options)) == {"a": 1}


def test_each_exercise_has_its_limit_and_so_has_its_set_up(confined, tmp_path, monkeypatch):
    asked = set()

    def short(seconds, thorough):
        asked.add(seconds)
        return marks.Limits(1, seconds)

    monkeypatch.setattr(marks.Limits, "of", short)
    monkeypatch.setitem(exercises(), "01/rmse", replace(exercises()["01/rmse"], seconds=77))
    files = {"a.ipynb": notebook("P = sum(iter(int, 1))", rmse(POWER("P")))}
    (row,) = grade(lay_out(tmp_path / "class", files)).values()
    assert asked == {77} and "time limit for the code that it depends on" in row["notes"]
