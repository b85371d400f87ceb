import threading

import pytest

from sofcview import Cancelled
from sofcview.gui.job_bar import JobBar
from sofcview.gui.jobs import JobPool


@pytest.fixture
def pool(qtbot):
    yield (pool := JobPool())
    pool.close()


def wait_for_cancel(job):
    job.cancelled.wait(60)
    job.progress.update(0.5)


def test_the_newest_request_wins_even_if_the_older_ignores_cancelling(pool, until):
    started, finished, results = threading.Event(), threading.Event(), []

    def stubborn(job):
        started.set()
        job.cancelled.wait(60)
        job.deliver(results.append, "early")
        finished.set()
        return "old"

    pool.submit("key", "", stubborn, results.append)
    assert started.wait(60)
    pool.submit("key", "", lambda _: finished.wait(60) and "new", results.append)
    until(lambda: not pool.jobs)
    assert results == ["new"]


def test_results_arrive_on_the_windows_thread(pool, until):
    threads = []
    pool.submit(1, "", lambda _: None, lambda _: threads.append(threading.current_thread()))
    until(lambda: threads)
    assert threads == [threading.main_thread()]


def test_a_failure_shows_its_cause(pool, qtbot):
    with qtbot.waitSignal(pool.failed) as failure:
        pool.submit(1, "", lambda _: 1 / 0)
    assert "division by zero" in failure.args[0]


def test_the_cancel_button_stops_its_job(pool, qtbot, until):
    qtbot.addWidget(bar := JobBar(pool))
    failures = []
    pool.submit(1, "", wait_for_cancel, on_failure=failures.append)
    until(lambda: bar.rows[0].job)
    bar.rows[0].cancel_button.click()
    assert not pool.jobs
    assert [type(failure) for failure in failures] == [Cancelled]
