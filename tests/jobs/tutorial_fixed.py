"""The job of docs/tutorial.md, with clgap's advice followed."""
import sys
import time

import numpy as np
import pyopencl as cl

SOURCE = """
kernel void relax(global float* x, int steps) {
  int i = get_global_id(0);
  float v = x[i];
  for (int k = 0; k < steps; ++k) v = v * 0.99999f + 0.001f;
  x[i] = v;
}
kernel void scale(global float* x) { x[get_global_id(0)] *= 0.5f; }
"""
steps = np.int32(sys.argv[1] if len(sys.argv) > 1 else 250000)
context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
program = cl.Program(context, SOURCE).build()
frame = np.empty(1 << 19, np.float32)
result = np.empty_like(frame)
buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, frame.nbytes)


def read_frame(i, into):
    time.sleep(0.003)  # stands for a disk
    into.fill(i)


def pinned_like(a):
    b = cl.Buffer(context, cl.mem_flags.ALLOC_HOST_PTR, a.nbytes)
    flags = cl.map_flags.READ | cl.map_flags.WRITE
    return cl.enqueue_map_buffer(queue, b, flags, 0, a.shape, a.dtype)[0]


frame, next_frame, result = pinned_like(frame), pinned_like(frame), pinned_like(result)
relax, scale = program.relax, program.scale
total = 0.0
read_frame(0, frame)
for i in range(300):
    cl.enqueue_copy(queue, buffer, frame)
    relax(queue, frame.shape, None, buffer, steps)
    scale(queue, frame.shape, None, buffer)
    queue.flush()
    read_frame(i + 1, next_frame)
    cl.enqueue_copy(queue, result, buffer)
    total += float(result[i])
    frame, next_frame = next_frame, frame
print(f"{total:.3f}")
