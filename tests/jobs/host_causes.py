"""Keeps a device waiting in several ways, and prints how long each took. It needs only ctypes.

    python3 host_causes.py lines|lock|queue
"""
import ctypes
import gzip
import json
import queue
import sys
import threading
import time

opencl = ctypes.CDLL("libOpenCL.so.1")
PACKED = gzip.compress(bytes(range(256)) * 40_000)
spent = {"unpack": 0, "count": 0, "rest": 0}
going = True


def unpack():
    return gzip.decompress(PACKED)


def count():
    return sum(range(600_000))


def rest():
    time.sleep(0.02)


def hog():
    while going:
        sum(range(1000))


opencl.clGetPlatformIDs(0, None, ctypes.byref(ctypes.c_uint()))
if sys.argv[1] == "lock":
    threading.Thread(target=hog).start()
if sys.argv[1] == "queue":
    inputs = queue.Queue(1)
    threading.Thread(target=lambda: [inputs.put(rest()) for _ in range(40)]).start()
for _ in range(300 if sys.argv[1] == "lock" else 40):
    opencl.clFinish(None)
    time.sleep(1e-4)  # any other thread takes the lock
    if sys.argv[1] == "queue":
        inputs.get()
    for work in (unpack, count, rest) if sys.argv[1] == "lines" else ():
        begin = time.perf_counter_ns()
        work()
        spent[work.__name__] += time.perf_counter_ns() - begin
opencl.clFinish(None)
going = False
print(json.dumps(spent))
