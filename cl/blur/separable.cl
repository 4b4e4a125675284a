// Blurs down the columns and stores the result transposed, so that two launches make the box blur.
//
// A work-item slides a window down `span` rows of one column: one pixel enters and one leaves,
// whatever the box. Only its first sum reads a whole window. The span is at least the box, so that
// adds at most one read a pixel. The transposition goes through local memory, so that reads and
// writes both run along rows. The loops are unrolled to keep many reads in flight.

#define TILE_ROWS 32
#define MOST_COLUMNS 64

kernel void blur(global const float* restrict input, global float* restrict output, int size,
                 int box, int span) {
  // The spare column keeps a tile's column from lying in one bank.
  local float tile[TILE_ROWS][MOST_COLUMNS + 1];
  const int lane = get_local_id(0);
  const int lanes = get_local_size(0);
  const int left = get_group_id(0) * lanes;
  const int top = get_group_id(1) * span;
  const int bottom = min(top + span, size);
  const int before = box / 2;
  const int after = box - 1 - before;
  const float scale = 1.0f / box;
  // Work-items past the edge repeat the last column, because all must reach the barriers.
  global const float* column = input + min(left + lane, size - 1);

  float sum = 0;
  for (int first = top - before; first < top + after; first += TILE_ROWS) {
#pragma unroll
    for (int row = 0; row < TILE_ROWS; ++row) {
      const float pixel = column[(size_t)clamp(first + row, 0, size - 1) * size];
      sum += first + row < top + after ? pixel : 0;
    }
  }

  for (int first = top; first < bottom; first += TILE_ROWS) {
#pragma unroll
    for (int row = 0; row < TILE_ROWS; ++row) {
      sum += column[(size_t)min(first + row + after, size - 1) * size];
      tile[row][lane] = sum * scale;
      sum -= column[(size_t)clamp(first + row - before, 0, size - 1) * size];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < TILE_ROWS; ++i) {
      const int x = (i * lanes + lane) / TILE_ROWS;
      const int y = (i * lanes + lane) % TILE_ROWS;
      if (left + x < size && first + y < bottom) {
        output[(size_t)(left + x) * size + first + y] = tile[y][x];
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
