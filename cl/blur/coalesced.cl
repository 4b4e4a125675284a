// Dimension 0 runs along a row, so that neighbouring work-items touch neighbouring memory.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void blur(global const float* input, global float* output, int size, int box) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  if (x >= size || y >= size) return;

  const size_t pixel = (size_t)y * size + x;
  output[pixel] = 0;
  for (int i = 0; i < box; ++i) {
    global const float* row = input + (size_t)clamp(y - box / 2 + i, 0, size - 1) * size;
    for (int j = 0; j < box; ++j) {
      output[pixel] += row[clamp(x - box / 2 + j, 0, size - 1)] / (double)(box * box);
    }
  }
}
