"""Lesson 16 says that its Dask fit runs on a cluster unchanged."""

from importlib.util import find_spec

import numpy as np
import pytest

from benchmarks.streaming import COLUMNS, from_lesson, write_file


@pytest.mark.slow
def test_the_lessons_fit_is_exact_on_two_workers(require, tmp_path):
    require(find_spec("distributed"), "needs distributed: pip install -e '.[dev]'")
    from distributed import Client, LocalCluster

    path = tmp_path / "table.bin"
    write_file(path, rows=101_234)  # the last chunk is short
    dask_fit = from_lesson("by_qr", "read_rows", "dask_fit")["dask_fit"]

    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            processes=True,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",  # or the scheduler serves HTTP on a fixed port
            scheduler_kwargs={"dashboard": False},
            local_directory=str(tmp_path),
        ) as cluster,
        Client(cluster) as client,
    ):
        found = dask_fit(path, COLUMNS)
        tasks = client.run(lambda dask_worker: dask_worker.state.executed_count)

    assert len(tasks) == 2 and all(tasks.values()), "both workers should take part"
    table = np.fromfile(path).reshape(-1, COLUMNS)
    design = np.column_stack([np.ones(len(table)), table[:, :-1]])
    assert found == pytest.approx(np.linalg.lstsq(design, table[:, -1])[0], abs=1e-11)
