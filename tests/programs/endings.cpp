#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "rig.hpp"

namespace scenarios {

/// 10 launches that are waited for, then 5 that cannot start, then the end.
void end_by(std::string_view how) {
  const Rig rig;
  for (int i = 0; i < 10; ++i) rig.launch();
  check(clFinish(rig.queue));
  cl_event gate = clCreateUserEvent(rig.context, nullptr);
  for (int i = 0; i < 5; ++i) rig.launch(nullptr, gate);
  if (how == "_exit") _exit(7);
  if (how == "exec") execlp("sh", "sh", "-c", "exit 8", nullptr);
  if (how == "abort") std::abort();
  if (how == "kill") static_cast<void>(std::raise(SIGKILL));
  if (how == "hang") {
    alarm(1);
    clFinish(rig.queue);
  }
  if (how == "destructor") {
    static cl_command_queue queue = rig.queue;
    static cl_event held = gate;
    static_cast<void>(std::atexit([] {
      check(clSetUserEventStatus(held, CL_COMPLETE));
      check(clFinish(queue));
    }));
  }
}

/// The parent makes one call, and worker n then launches n times.
void fork_workers() {
  cl_uint platforms = 0;
  check(clGetPlatformIDs(0, nullptr, &platforms));
  for (int worker = 1; worker <= 3; ++worker) {
    if (fork() != 0) continue;
    const Rig rig;
    for (int i = 0; i < worker; ++i) rig.launch();
    check(clFinish(rig.queue));
    _exit(0);
  }
  for (int status = 0; wait(&status) > 0;) check(status);
}

}  // namespace scenarios
