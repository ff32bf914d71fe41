"""Measuring one thing in a process of its own, so that peak memory and caches are its own too."""

import multiprocessing
import resource
import subprocess
import sys
import time

# A child's peak memory starts at its parent's, so all children descend from a small server.
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload([])


def in_fresh_process(function, *arguments):
    with _PROCESSES.Pool(1) as pool:
        return pool.apply(function, arguments)


def peak_gigabytes(who=resource.RUSAGE_SELF):
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(who).ru_maxrss * unit / 1e9


def run_command(arguments, check=True):
    """Return a command's seconds and peak memory, as a small process that starts it sees them."""
    watcher = [sys.executable, __file__, *arguments]
    result = subprocess.run(watcher, capture_output=True, text=True)
    if check and result.returncode:
        raise SystemExit(result.stderr)
    return tuple(map(float, result.stdout.split()))


if __name__ == "__main__":
    started = time.perf_counter()
    status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
    print(time.perf_counter() - started, peak_gigabytes(resource.RUSAGE_CHILDREN))
    sys.exit(status)
