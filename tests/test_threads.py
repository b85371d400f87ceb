from concurrent.futures import ThreadPoolExecutor

import numpy  # noqa: F401
from threadpoolctl import threadpool_info

from sofcview.core.threads import parallel_map


def blas_threads(_=None):
    found = [each for each in threadpool_info() if each["user_api"] == "blas"]
    return min((each["num_threads"] for each in found), default=1)


def test_blas_is_serial_in_a_loop_whichever_thread_starts_it():
    before = blas_threads()
    assert parallel_map(blas_threads, [0, 1]) == [1, 1]
    with ThreadPoolExecutor(1) as job:
        assert job.submit(parallel_map, blas_threads, [0, 1]).result() == [1, 1]
    assert blas_threads() == before
