// Keeps one work-item busy for a time proportional to `trips`, and scrambles the buffer's first word.
//
// The loop applies v -> v * a + c, which the host can undo in closed form. So the result does not
// depend on `trips`, but is right only if every trip ran. `a` and `c` are arguments so that the
// compiler cannot fold the steps, and the body is long because some drivers cut loops short.

#define TIMES_4(step) step step step step
#define TIMES_256(step) TIMES_4(TIMES_4(TIMES_4(TIMES_4(step))))

kernel void spin(global uint* data, uint trips, uint a, uint c, uint undo_a, uint undo_c) {
  uint v = data[0];
  for (uint trip = 0; trip < trips; ++trip) {
    TIMES_256(v = v * a + c;)
  }
  v = (v * undo_a + undo_c) * 0x9e3779b1u;
  // A float between 0.5 and 1, for the kernels that read the buffer next.
  data[0] = 0x3f000000u | (v >> 9);
}
