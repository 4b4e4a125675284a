"""Runs OpenMM under `clgap record`, and stops the collector for every other block of steps.

Processes differ by more than sampling costs, so the comparison is made within one. It prints how
much longer a block takes while the collector runs, and the 95% half-width of that.

    clgap record -- python3 paused_collector.py openmm_water.py 0 0 3
"""

import json
import os
import random
import runpy
import signal
import statistics
import sys
import time

del sys.argv[0]
integrator = runpy.run_path(sys.argv[0])["simulation"].integrator


def block_ns(word: signal.Signals) -> int:
    os.kill(os.getppid(), word)
    integrator.step(10)  # The collector catches up meanwhile.
    begin = time.perf_counter_ns()
    integrator.step(50)
    return time.perf_counter_ns() - begin


changes = []
for _ in range(1000):
    words = random.sample([signal.SIGCONT, signal.SIGSTOP], 2)
    lengths = {word: block_ns(word) for word in words}
    changes.append(lengths[signal.SIGCONT] / lengths[signal.SIGSTOP] - 1)
os.kill(os.getppid(), signal.SIGCONT)
# Now and then OpenMM reorders its atoms, which takes longer than a block.
medians = [statistics.median(changes[i::10]) for i in range(10)]
print(json.dumps([statistics.mean(medians), 2.26 * statistics.stdev(medians) / 10**0.5]))
