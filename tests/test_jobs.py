import gc
import threading

import numpy as np
import pytest
from threadpoolctl import threadpool_info

from core.analysis import jobs as jobs_module
from core.analysis.jobs import RESULTS_KEPT, WORKERS, Job, Jobs, foreground
from core.errors import InputError

PATIENCE = 30


class Endless:
    """Work that goes on until it is cancelled."""

    def __init__(self):
        self.started, self.left = threading.Event(), threading.Event()

    def __call__(self, monitor):
        try:
            while True:
                monitor.report(0.25, "Still going.")
                self.started.set()
                self.left.wait(0.005)
        finally:
            self.left.set()


def started(jobs, slot="fit", key=1):
    work = Endless()
    job = jobs.run(slot, key, work)
    assert work.started.wait(PATIENCE)
    return job, work


def finished(jobs, key, work):
    job = jobs.run("fit", key, work)
    assert job.wait(PATIENCE)
    return job


def test_a_new_key_cancels_only_the_old_job_of_its_slot():
    jobs = Jobs()
    _, old = started(jobs)
    beside, _ = started(jobs, slot="other")
    assert finished(jobs, 2, lambda _: "new").result == "new"
    assert old.left.wait(PATIENCE)
    assert (beside.state, beside.share, beside.message) == ("running", 0.25, "Still going.")


def test_recent_results_come_back_without_work_and_old_ones_are_dropped():
    jobs = Jobs()
    for key in range(RESULTS_KEPT + 1):
        finished(jobs, {"count": key}, lambda _, key=key: key * 10)
    assert jobs.run("fit", {"count": 1}, Endless()).result == 10
    assert jobs.result("fit", {"count": 0}) is None


def test_a_stopped_job_stays_stopped_until_it_is_forgotten():
    jobs = Jobs()
    job, work = started(jobs)
    job.stop()
    assert work.left.wait(PATIENCE)
    assert finished(jobs, 1, lambda _: "again").state == "stopped"
    jobs.forget("fit", 1)
    assert finished(jobs, 1, lambda _: "again").result == "again"


def test_a_job_displaced_by_other_settings_runs_again_when_they_return():
    jobs = Jobs()
    started(jobs)
    finished(jobs, 2, lambda _: "other")
    assert finished(jobs, 1, lambda _: "back").result == "back"


def test_clearing_cancels_work_and_drops_results():
    jobs = Jobs()
    finished(jobs, 0, lambda _: "kept")
    _, work = started(jobs)
    jobs.clear()
    assert work.left.wait(PATIENCE)
    assert jobs.result("fit", 0) is None


def test_work_ends_when_its_holder_is_collected():
    jobs = Jobs()
    _, work = started(jobs)
    del jobs
    gc.collect()
    assert work.left.wait(PATIENCE)


def test_users_do_not_share_results():
    assert [finished(Jobs(), 1, lambda _, user=user: user).result for user in "ab"] == ["a", "b"]


def test_work_beyond_the_pool_waits_its_turn():
    jobs = Jobs()
    running = [started(jobs, slot=str(slot))[0] for slot in range(WORKERS)]
    queued = jobs.run("last", 1, lambda _: "ran")
    assert not queued.wait(0.1)
    running[0].stop()
    assert queued.wait(PATIENCE)
    assert queued.result == "ran"


@pytest.mark.parametrize(
    ("error", "state", "message"),
    [(InputError("Too few areas."), "refused", "Too few areas."), (KeyError("x"), "failed", "")],
)
def test_a_refusal_keeps_its_message_and_a_fault_shows_none(error, state, message):
    def work(_):
        raise error

    job = finished(Jobs(), 1, work)
    assert (job.state, job.message, job.result) == (state, message, None)


def test_blas_adds_no_threads_of_its_own():
    np.linalg.inv(np.eye(2))
    pools = finished(Jobs(), 1, lambda _: threadpool_info()).result
    assert all(pool["num_threads"] == 1 for pool in pools)


def test_work_gives_way_while_a_page_is_drawn_but_not_while_it_waits_for_that_work(monkeypatch):
    pauses = []
    monkeypatch.setattr(jobs_module.time, "sleep", pauses.append)
    monkeypatch.setattr(jobs_module, "_GIVE_WAY_SECONDS", 600)

    def paused():
        pauses.clear()
        Job(1).execute(lambda monitor: monitor.check())
        return bool(pauses)

    with foreground():
        assert paused()
        Job(2).wait(0.001)
        assert not paused()
    assert not paused()
