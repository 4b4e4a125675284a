// Averages each pixel with its left and right neighbours.
kernel void smooth(global const float* in, global float* out, int width) {
  const int x = get_global_id(0);
  const int row = get_global_id(1) * width;
  out[row + x] = (in[row + max(x - 1, 0)] + in[row + x] + in[row + min(x + 1, width - 1)]) / 3;
}

// A running average over all frames so far: state that one iteration hands to the next.
kernel void accumulate(global const float* frame, global float* average, float weight) {
  const size_t i = get_global_id(0);
  average[i] = mix(average[i], frame[i], weight);
}
