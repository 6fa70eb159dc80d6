import subprocess
import sys

LATE_IMPORT = """
from threadpoolctl import threadpool_info
from pipeline.simulation.threads import one_thread

with one_thread():
    pass
import sklearn.linear_model
before = {library["num_threads"] for library in threadpool_info()}
with one_thread():
    print(before, {library["num_threads"] for library in threadpool_info()})
"""


def test_a_library_that_is_imported_later_gets_one_thread_too(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # it takes no more than there are cores
    done = subprocess.run([sys.executable, "-c", LATE_IMPORT], capture_output=True, text=True)
    assert done.stdout == "{1, 2} {1}\n", done.stderr
