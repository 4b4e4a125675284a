// The mean of `box` pixels along a row (dx = 1, dy = 0) or down a column (dx = 0, dy = 1).
kernel void mean(global const float* input, global float* output, int size, int box, int dx, int dy) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  if (x >= size || y >= size) return;
  float sum = 0;
  for (int i = -(box / 2); i < box - box / 2; ++i) {
    sum += input[(size_t)clamp(y + i * dy, 0, size - 1) * size + clamp(x + i * dx, 0, size - 1)];
  }
  output[(size_t)y * size + x] = sum / box;
}
