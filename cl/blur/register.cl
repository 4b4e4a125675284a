// The sum stays in a register, and is divided once. The compiler could not do that itself: `output`
// might overlap `input`, and the result rounds differently.

kernel void blur(global const float* input, global float* output, int size, int box) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  if (x >= size || y >= size) return;

  float sum = 0;
  for (int i = 0; i < box; ++i) {
    global const float* row = input + (size_t)clamp(y - box / 2 + i, 0, size - 1) * size;
    for (int j = 0; j < box; ++j) {
      sum += row[clamp(x - box / 2 + j, 0, size - 1)];
    }
  }
  output[(size_t)y * size + x] = sum / (box * box);
}
