// Keeps one work-item busy for a time proportional to its trips, and scrambles the first word.
//
// The loop applies v -> v * a + a, which the host can undo in closed form. So the result does not
// depend on the trips, but is right only if every one ran. `a` is an argument so that the compiler
// cannot fold the steps, and the body is long because some drivers cut loops short.

#define TIMES_4(step) step step step step
#define TIMES_256(step) TIMES_4(TIMES_4(TIMES_4(TIMES_4(step))))

// A float between 0.5 and 1, for the kernels that read the buffer next.
uint scrambled(uint v) { return 0x3f000000u | ((v * 0x9e3779b1u) >> 9); }

// For no trips at all: as cheap to launch as a kernel can be.
kernel void scramble(global uint* data, uint salt) { data[0] = scrambled(data[0] + salt); }

kernel void spin(global uint* data, uint4 settings) {
  const uint trips = settings.x, a = settings.y, undo_a = settings.z, undo_c = settings.w;
  uint v = data[0];
  for (uint trip = 0; trip < trips; ++trip) {
    TIMES_256(v = v * a + a;)
  }
  data[0] = scrambled(v * undo_a + undo_c);
}
