import joblib
import numpy as np
from distributed import Client, LocalCluster

from benchmarks.planted import planted
from core import Monitor, select_clusters
from core.analysis.settings import Settings
from core.analysis.steps import analyse
from core.analysis.tables import model_tables
from core.data.draft import Draft
from core.parallel import each


def test_closing_the_results_starts_no_further_work():
    started = []
    results = each(lambda item: started.append(item) or item, range(10_000), n_jobs=2)
    assert next(results) == 0
    results.close()
    count = len(started)
    assert list(each(abs, [-1, -2])) == [1, 2]
    assert len(started) == count < 10_000


def test_the_whole_analysis_is_the_same_on_one_worker_and_on_several():
    dataset, quick = Draft.of_sample().dataset(), Settings(replicates=5, resamples=8)
    with joblib.parallel_config("sequential"):
        alone = model_tables(analyse(dataset, quick))
    for first, second in zip(alone, model_tables(analyse(dataset, quick)), strict=True):
        assert first.frame.equals(second.frame), first.name


def test_the_check_against_chance_runs_on_a_dask_cluster():
    data, shares = planted("two", 0, rows=60), []
    here = select_clusters(data.X, data.Y, [2, 3], 19)
    with (
        LocalCluster(
            n_workers=2, host="127.0.0.1", threads_per_worker=1, dashboard_address=None
        ) as cluster,
        Client(cluster) as client,
        joblib.parallel_config("dask"),
    ):
        monitor = Monitor(lambda share, _: shares.append(share))
        there = select_clusters(data.X, data.Y, [2, 3], 19, monitor=monitor)
        done = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(done.values()) >= 19
    assert there.supported is here.supported is True
    # Another process may hold another build of the kernels, which adds up in another order.
    np.testing.assert_allclose(
        there.evidence.chance("mpc"), here.evidence.chance("mpc"), rtol=1e-12
    )
    assert shares[-1] == 1
