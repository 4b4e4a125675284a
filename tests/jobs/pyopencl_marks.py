"""A pyopencl job that marks its phases."""

import time

import clgap
import numpy as np
import pyopencl as cl


@clgap.phase("checkpoint")
def checkpoint():
    raise OSError("the disk is full")


with clgap.phase("set-up"):
    queue = cl.CommandQueue(cl.create_some_context(interactive=False))
    data = np.zeros(1024, np.float32)
    buffer = cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, data.nbytes)

for batch in range(20):
    clgap.iteration("batch")
    with clgap.phase("parse é"):
        time.sleep(0.001)
    cl.enqueue_copy(queue, buffer, data)
    cl.enqueue_copy(queue, data, buffer)
    queue.finish()

try:
    checkpoint()
except OSError as error:
    print(error)
