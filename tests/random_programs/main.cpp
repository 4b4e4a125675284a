// random_programs FIRST COUNT [PAUSE_US [trail]]
//
// Runs one valid OpenCL program for each seed, in a process of its own, and prints a line for it:
// the seed, a digest of all that the program could see, and on the lazy driver how many waits and
// how many copies of pinned memory there were. The digest must be the same under every fix.
// With `trail`, each thing that it sees goes to stderr, to show where two runs part.

#include <malloc.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <array>
#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <string>
#include <thread>

#include "steps.hpp"

namespace random_programs {
namespace {

/// As the lazy driver has it.
struct Tally {
  std::uint64_t waits;
  std::uint64_t pinned_copies;
  std::uint64_t most_pending;
  std::uint64_t live_objects;
};
constexpr cl_device_info tally_query = 0x7fff0002;

struct Outcome {
  std::uint64_t digest;
  Tally tally;
};

void run_loop(World& world, Dice& dice, std::chrono::microseconds pause, std::uint32_t length) {
  // The booster needs a few undisturbed iterations to find the loop.
  const std::uint32_t quiet_iterations = length / 6;
  std::vector<std::pair<Step, std::size_t>> body(2 + dice.below(6));
  for (auto& [step, seed] : body) {
    step = usual_step(dice);
    seed = dice.below(1'000'000);
  }
  for (; world.iteration < length && !world.has_ended; ++world.iteration) {
    std::this_thread::sleep_for(pause);
    for (const auto& [step, seed] : body) {
      Dice own(seed);
      if (!world.has_ended) step(world, own);
      Dice rare(dice.below(1'000'000));
      if (world.iteration > quiet_iterations && !world.has_ended &&
          rare.one_in(length / 15 * body.size()))
        rare_step(rare)(world, rare);
    }
  }
}

/// It never looks at a result, so only a bound keeps the host from running ahead to the end.
void run_blind_loop(World& world, Dice& dice) {
  for (; world.iteration < 3000; ++world.iteration) {
    world.launch(dice, world.queues[0], world.mix, world.buffers[0], world.buffers[0]);
    world.finish(world.queues[0]);
  }
  world.see(world.ask_device<Tally>(tally_query).most_pending < 100 ? 1U : 0U);
}

/// Its large array is free while it makes a small copy, so the heap has room where a pin may be.
void run_loop_with_temporary(World& world, std::chrono::microseconds pause) {
  constexpr std::size_t bytes = 2U << 20U;
  constexpr std::size_t copied = 128U << 10U;
  mallopt(M_MMAP_THRESHOLD, 8 * bytes);
  mallopt(M_TRIM_THRESHOLD, 8 * bytes);
  cl_command_queue queue = clCreateCommandQueue(world.context, world.device, 0, nullptr);
  cl_mem buffer = clCreateBuffer(world.context, CL_MEM_READ_WRITE, copied, nullptr, nullptr);
  for (; world.iteration < 60; ++world.iteration) {
    std::this_thread::sleep_for(pause);
    {
      std::vector array(bytes, static_cast<unsigned char>(world.iteration));
      world.check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, copied, &array[copied], 0, nullptr,
                                      nullptr));
      if (world.iteration > 0) world.see(array[copied]);
    }
    world.check(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, sizeof world.iteration,
                                     &world.iteration, 0, nullptr, nullptr));
  }
  clReleaseMemObject(buffer);
  clReleaseCommandQueue(queue);
}

[[noreturn]] void run_program(std::uint64_t seed, std::chrono::microseconds pause,
                              Outcome& outcome) {
  // Kernels print to a file, whose length the program can see.
  dup2(memfd_create("output", 0), STDOUT_FILENO);
  alarm(120);
  if (seed % 4 == 0) setenv("LAZY_OPENCL", "nvidia", 1);
  Dice dice(seed);
  World world(dice);
  const bool tidily = dice.one_in(2);
  if (seed % 64 == 63) {
    run_blind_loop(world, dice);
  } else if (seed % 64 == 62) {
    run_loop_with_temporary(world, pause);
  } else if (seed % 64 == 61) {
    run_loop(world, dice, {}, 1200);  // so quick that the booster dozes
  } else {
    run_loop(world, dice, pause, 60);
  }
  world.end(tidily);
  outcome.tally = world.ask_device<Tally>(tally_query);
  if (tidily) world.see(outcome.tally.live_objects);
  outcome.digest = world.digest;
  std::exit(world.errors == 0 ? 0 : 3);
}

}  // namespace
}  // namespace random_programs

int main(int count, char** words) {
  using namespace random_programs;
  if (count < 3) return 2;
  const std::uint64_t first = std::stoull(words[1]);
  const std::chrono::microseconds pause(count > 3 ? std::stoll(words[3]) : 4000);
  World::prints_trail = count > 4;
  auto* const outcome = static_cast<Outcome*>(
      mmap(nullptr, sizeof(Outcome), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  for (std::uint64_t seed = first; seed < first + std::stoull(words[2]); ++seed) {
    *outcome = {};
    const pid_t child = fork();
    if (child == 0) run_program(seed, pause, *outcome);
    int status = 0;
    waitpid(child, &status, 0);
    std::printf("%" PRIu64 " %016" PRIx64 "/%d %" PRIu64 " %" PRIu64 "\n", seed, outcome->digest,
                status, outcome->tally.waits, outcome->tally.pinned_copies);
    std::fflush(stdout);
  }
}
