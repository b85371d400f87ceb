import time
from functools import partial
from importlib import import_module

import pytest

from sofcview import InputError, Progress
from sofcview.workflows.workers import run_tasks


def test_a_clusters_failures_are_explained():
    distributed = pytest.importorskip("distributed", reason="needs the extra 'cluster'")
    options = {"n_workers": 1, "processes": False, "host": "127.0.0.1", "protocol": "tcp"}
    with distributed.LocalCluster(
        **options, threads_per_worker=1, dashboard_address=None
    ) as cluster:

        def run(task, on_result):
            run_tasks(task, [0.1, 1, 1.1], on_result, Progress(), None, cluster.scheduler_address)

        with pytest.raises(InputError, match="its workers lack no_such_module"):
            run(partial(import_module, "no_such_module"), print)
        with pytest.raises(InputError, match="the scheduler has gone"):
            run(time.sleep, lambda *_: cluster.close())
