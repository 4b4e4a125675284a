#include <chrono>
#include <string>
#include <thread>

#include "clgap/mark.hpp"
#include "rig.hpp"

namespace scenarios {
namespace {

void work(int milliseconds) {
  std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
}

}  // namespace

/// Host time, in ms: 7 in "set-up", 2 an iteration in "parse" and 1 in "decode" inside it, 60 once
/// in "checkpoint", and 1 an iteration in no phase. "overlap" runs beside a kernel.
void marked_phases(int iterations) {
  clgap_mark_end();
  clgap_mark_begin("set-up");
  work(100);
  const Rig rig;
  work(7);
  clgap_mark_end();
  for (int i = 0; i < iterations; ++i) {
    clgap_mark_iteration("step");
    {
      const clgap::ScopedPhase parse("parse");
      work(1);
      {
        const clgap::ScopedPhase decode(std::string("decode"));
        work(1);
      }
      work(1);
    }
    if (i == 25) {
      const clgap::ScopedPhase checkpoint("checkpoint");
      work(60);
    }
    work(1);
    rig.launch();
    check(clFlush(rig.queue));
    clgap_mark_begin("overlap");
    work(2);
    clgap_mark_end();
    check(clFinish(rig.queue));
  }
}

/// More names, depth and length than are kept, and threads that end inside their phases.
void unruly_marks() {
  const Rig rig;
  clgap_mark_begin(nullptr);
  clgap_mark_end();
  const std::string long_name = std::string(62, 'x') + "é and more";
  clgap_mark_begin(long_name.c_str());
  clgap_mark_end();
  for (int i = 0; i < 100; ++i) clgap_mark_begin("deep");
  for (int i = 0; i < 101; ++i) clgap_mark_end();
  {
    std::array<std::jthread, 4> threads;
    for (std::jthread& thread : threads)
      thread = std::jthread([] { clgap_mark_begin("left open"); });
  }
  for (int i = 0; i < 1000; ++i) const clgap::ScopedPhase phase("phase " + std::to_string(i));
  work(500);
  rig.launch();
  check(clFinish(rig.queue));
}

}  // namespace scenarios
