import subprocess
import sys

SIGNAL_TO_ANOTHER_THREAD = """
import signal, threading, time
from pipeline.cli.terminal import until_ctrl_c

def work():
    time.sleep(0.2)  # the main thread is waiting by then
    signal.pthread_kill(threading.get_ident(), signal.SIGINT)
    time.sleep(30)
    print("It went on.", flush=True)

signal.signal(signal.SIGINT, signal.default_int_handler)
until_ctrl_c(work)
"""


def test_ctrl_c_stops_the_work_whichever_thread_receives_it():
    done = subprocess.run(
        [sys.executable, "-c", SIGNAL_TO_ANOTHER_THREAD], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("Interrupted.")
