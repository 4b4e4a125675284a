#include "pages/remedies.hpp"

namespace clgap {
namespace {

struct RemedyWords {
  std::string_view c;
  std::string_view pyopencl;  // if it differs
  std::string_view library;   // for its caller, if that differs
};

constexpr std::string_view larger_pieces =
    "The library decides this. Give it more work in each call, such as a larger batch or more "
    "steps, or run a second worker on the same device.";
constexpr std::string_view keep_its_object =
    "Make the library's object, plan or context once, before the loop, and give it inputs of one "
    "size.";

// NOLINTNEXTLINE(readability-function-cognitive-complexity): it is a table.
RemedyWords words_for(Remedy remedy) {
  switch (remedy) {
    case Remedy::overlap_host:
      return {
          "Do this work while the device runs: enqueue the kernels without waiting, call "
          "clFlush, prepare the next input in another array, and only then read the result.",
          "Do this work while the device runs: enqueue the kernels without .wait(), call "
          "queue.flush(), prepare the next input in another array, and only then copy the "
          "result back.",
          "Do this on another thread while the library works: read the next input ahead, and "
          "hand results over to be written. Or run a second worker on the same device."};
    case Remedy::shorten_host:
      return {
          "It overlaps the commands before it already, or would after a flush, and outlasts "
          "them. Make it faster, share it among threads, or give each launch more work."};
    case Remedy::cheapen_host:
      return {
          "It takes far longer than the device's work, so overlapping the two would win little. "
          "Make it faster, "
          "do it less often or only once, or share the job among several processes."};
    case Remedy::block_less:
      return {
          "Wait on another thread, so that the loop goes on: read the next input ahead, and "
          "hand results and reports over to be written. Or do it less often."};
    case Remedy::sleep_less: return {"Drop or shorten that sleep if you can."};
    case Remedy::hurry_other_thread:
      return {
          "Another thread or process keeps the loop waiting. Make its work faster, share that work "
          "among more workers, or have it hold a lock for less time."};
    case Remedy::leave_interpreter:
      return {
          "Each return from OpenCL waits for another thread to give up Python's lock. Move that "
          "thread's work to another process, or shorten its turns with sys.setswitchinterval."};
    case Remedy::give_cpu:
      return {"Give the job more CPU time: raise its quota or its cores, or run less beside it."};
    case Remedy::cool_device:
      return {
          "Check the device's cooling, and its power and clock limits. Kernels that compute "
          "gain the most from a higher clock."};
    case Remedy::find_pause:
      return {
          "See what the program or the machine did at that time: I/O, a lock, swapping, garbage "
          "collection. Move slow I/O to another thread."};
    case Remedy::wait_less:
      return {
          "An in-order queue keeps order by itself. Drop clFinish and clWaitForEvents between "
          "its commands, and pass CL_FALSE to writes. Keep a wait if the host or another queue "
          "uses that memory next.",
          "The queue keeps order by itself. Drop .wait() and queue.finish() between its "
          "commands, and give uploads is_blocking=False, keeping their events. Keep a wait if "
          "the host or another queue uses that memory next.",
          larger_pieces};
    case Remedy::chain_with_events:
      return {
          "These waits keep commands in order, so they must stay unless something else does: "
          "flush, and put each command's event in the next one's wait list.",
          "These waits keep commands in order, so they must stay unless something else does: "
          "flush, and pass each command's event to the next in wait_for=[...].",
          larger_pieces};
    case Remedy::wait_per_batch:
      return {
          "If the next iteration does not need the result, read each into its own memory with "
          "CL_FALSE, and wait once in several iterations.",
          "If the next iteration does not need the result, copy each into its own array with "
          "is_blocking=False, keep the events, and wait once in several iterations.",
          larger_pieces};
    case Remedy::keep_on_device:
      return {
          "A few bytes come back on each pass. Keep that value in a buffer, let the next kernel "
          "read it there, and fetch it only every few passes."};
    case Remedy::keep_copy_events:
      return {
          "Keep the event, as in events.append(cl.enqueue_copy(..., is_blocking=False)), and "
          "clear that list after the next wait."};
    case Remedy::pin_memory:
      return {
          "Pin the host memory once, before the loop: make a buffer with CL_MEM_ALLOC_HOST_PTR, "
          "map it with clEnqueueMapBuffer, and give that pointer to the reads and writes.",
          "Pin the arrays once, before the loop: b = cl.Buffer(context, "
          "cl.mem_flags.ALLOC_HOST_PTR, a.nbytes); a, _ = cl.enqueue_map_buffer(queue, b, "
          "cl.map_flags.READ | cl.map_flags.WRITE, 0, a.shape, a.dtype). Fill them in place.",
          "Keep data on the device between the library's calls, if it can. Or run a second "
          "worker, whose kernels fill these gaps."};
    case Remedy::pin_in_place:
      return {
          "Pin each array once, before the loop: clEnqueueMapBuffer(queue, clCreateBuffer(context, "
          "CL_MEM_USE_HOST_PTR, size, array, NULL), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size, "
          "0, NULL, NULL, NULL). Unmap and release that buffer before you free the array.",
          "Pin each array once, before the loop: pin = cl.enqueue_map_buffer(queue, "
          "cl.Buffer(context, cl.mem_flags.USE_HOST_PTR, hostbuf=a), cl.map_flags.READ | "
          "cl.map_flags.WRITE, 0, a.shape, a.dtype). Keep pin, and fill a in place.",
          "Keep data on the device between the library's calls, if it can. Or run a second "
          "worker, whose kernels fill these gaps."};
    case Remedy::build_once:
      return {
          "Call clBuildProgram once, before the loop. Pass what changes as kernel arguments, not "
          "as source or options.",
          "Call cl.Program(...).build() once, before the loop. Pass what changes as kernel "
          "arguments, not as source or options.",
          "The library builds a program for each new expression, constant or size. Keep those "
          "the same from call to call, and pass what changes as data."};
    case Remedy::make_kernels_once:
      return {"Call clCreateKernel once, before the loop, and only clSetKernelArg in it.",
              "program.name makes a new kernel each time. Write kernel = program.name once, before "
              "the loop, and call kernel(...) in it.",
              keep_its_object};
    case Remedy::make_buffers_once:
      return {
          "Call clCreateBuffer once, before the loop, for the largest size, and reuse the buffer.",
          "Make each cl.Buffer once, before the loop, or allocate from a "
          "pyopencl.tools.MemoryPool.",
          keep_its_object};
    case Remedy::keep_queues:
      return {
          "Make the context and the queue once, before the loop, and pass them to the code that "
          "needs them.",
          "", keep_its_object};
    case Remedy::call_less:
      return {
          "Make this call less often: once before the loop, if its answer or effect stays the "
          "same, or else while a kernel runs.",
          "", larger_pieces};
    case Remedy::flush:
      return {"Call clFlush after enqueueing, before the host's own work.",
              "Call queue.flush() after enqueueing, before the host's own work.",
              "The library does not flush its queue. Call its own flush function after it, if it "
              "has one, or do your own work on another thread."};
    case Remedy::release_sooner:
      return {
          "Set the user events sooner, by starting what they wait for an iteration ahead. Or "
          "give the device other work on a second queue."};
    case Remedy::stay_on_device:
      return {
          "The driver probably moves buffers between the devices. Keep each buffer on one "
          "device, or give each device its own copy. Keep the waits: they order the queues."};
    case Remedy::find_late_start:
      return {
          "Fewer waits will not help. Look for what the driver must do first, such as moving or "
          "allocating a buffer, and for other users of the device or of the CPU."};
    case Remedy::upload_once:
      return {
          "Upload it once, before the loop. If a kernel changes it, keep a second buffer on the "
          "device and copy from that.",
          "",
          "The library is given the same data each time. If that is meant, keep the data on the "
          "device between its calls."};
    case Remedy::join_copies:
      return {
          "Move them in one copy: pack the pieces on the host, or use clEnqueueWriteBufferRect "
          "or clEnqueueReadBufferRect for rows.",
          "Move them in one copy: pack the pieces into one array, or give enqueue_copy a region "
          "and pitches for rows.",
          "Give the library whole arrays, and not one element or row at a time."};
    case Remedy::reuse_host_memory:
      return {
          "Copy to and from the same host memory each time. New memory must be given its pages "
          "during the copy.",
          "Make the host array once, before the loop, and copy to or from that. A new array "
          "must be given its pages during the copy.",
          "Give the library an array to put its result in, if it takes one, and reuse that."};
    case Remedy::copy_contiguously:
      return {
          "Narrow rows are copied one by one. Copy whole rows, or gather the pieces with a "
          "kernel and make one plain copy.",
          "", "Give the library contiguous arrays."};
    case Remedy::pad_work:
      return {
          "Round the global size up to a multiple of 256, and let the kernel return where its "
          "index is past the end.",
          "", "Pad the library's input to a multiple of 256 elements."};
    case Remedy::enlarge_groups:
      return {
          "Use a local size of 64 to 256, or give none, with a global size that is a multiple "
          "of it.",
          "", "Set the library's work-group size to 64 or more, if it has that option."};
    case Remedy::split_work:
      return {"Divide the work among more work-items, or give each launch several problems.", "",
              "Give the library a larger problem, or several at once."};
    case Remedy::drive_together:
      return {
          "If their work is independent, enqueue and flush on every device before you wait for "
          "any, and hold no lock across a wait.",
          "", "Run one worker for each device."};
    case Remedy::own_device:
      return {
          "Give each process a device of its own. On one device, more processes will not help."};
    case Remedy::look_at_kernels:
      return {"The copy is not slow. To win this time, make the kernels before it faster."};
    case Remedy::sleep_in_waits:
      return {
          "If the core is needed, call clFlush and poll CL_EVENT_COMMAND_EXECUTION_STATUS with "
          "a sleep between polls. That delays each wait by up to one sleep.",
          "If the core is needed, call queue.flush() and poll event.command_execution_status "
          "with a time.sleep between polls. That delays each wait by up to one sleep.",
          "Leave a core free for each process that waits."};
    case Remedy::wait_instead_of_polling:
      return {"Sleep between polls, or call clWaitForEvents.",
              "Sleep between polls, or call event.wait().",
              "Leave a core free for each process that waits."};
    case Remedy::warm_up_apart:
      return {
          "It is paid once, so leave it out of timings. Drivers compile kernels and commit "
          "memory at their first use, and a device that was idle runs slowly at first."};
    case Remedy::fuse_kernels:
      return {
          "Launch fewer kernels that do more: merge them, or give each launch several "
          "iterations' data.",
          "", larger_pieces};
    case Remedy::launch_less:
    case Remedy::lighten_launches:
      return {
          remedy == Remedy::launch_less
              ? "Faster kernels will not help. Make fewer launches that do more, by merging "
                "kernels or with a larger problem, or feed the device from a second process."
              : "Faster kernels will not help. Do less between launches: set only the arguments "
                "that change, and move other work out of the loop or to another thread.",
          "",
          "A faster device will not help. Give the library a larger problem, or run a second "
          "worker on the same device."};
    case Remedy::stop_profiling:
      return {
          "Make the queue without CL_QUEUE_PROFILING_ENABLE, or ask for events on only a few "
          "commands.",
          "Make the queue without PROFILING_ENABLE unless you read event.profile.",
          "Turn off the library's profiling, if it has that option."};
    case Remedy::time_less:
      return {
          "The job does not pay this without clgap. To pay less while recording, give a smaller "
          "--budget, which holds unless --timing is all."};
    case Remedy::release_events:
      return {
          "Call clReleaseEvent on each event after its wait, or pass NULL where no event is "
          "needed.",
          "Do not keep events once they are done: clear the list that holds them after each wait.",
          "The library keeps its events. Turn off its profiling, or make its object anew now "
          "and then."};
    case Remedy::find_growth_on_host:
      return {
          "Look for something that grows with each iteration, such as a list that is searched, or "
          "for "
          "other load on the machine. `clgap report --from` and `--to` show any part of the run."};
    case Remedy::find_growth_on_device:
      return {
          "Check whether the data makes later iterations harder, and whether the device throttles "
          "or is shared. `clgap report --from` and `--to` show any part of the run."};
    case Remedy::tune_kernels:
      return {"Only faster kernels, or a faster device, will shorten this job."};
    case Remedy::tune_loop:
      return {"The steady state gets shorter only with faster kernels, or a faster device."};
    case Remedy::cache_binaries:
      return {
          "Keep the driver's cache from run to run: a home folder that lasts, or XDG_CACHE_HOME "
          "and CUDA_CACHE_PATH set to one. Or store CL_PROGRAM_BINARIES and load them with "
          "clCreateProgramWithBinary. Build only what this run needs.",
          "Keep the caches of the driver and of pyopencl from run to run: a home folder that "
          "lasts, or XDG_CACHE_HOME and CUDA_CACHE_PATH set to one. Build only the programs that "
          "this run needs.",
          "Keep the kernel caches from run to run: a home folder that lasts, or XDG_CACHE_HOME "
          "and CUDA_CACHE_PATH set to one. If they are kept already, give each run more work."};
    case Remedy::keep_work_sizes:
      return {
          "This driver compiles a kernel at its first launch with each work-group size. Use few "
          "sizes, padding the global size to fit, and keep the driver's cache from run to run.",
          "",
          "This driver compiles a kernel at its first launch with each size. Give the library "
          "inputs of few sizes, and keep the driver's cache from run to run."};
    case Remedy::shorten_start:
      return {
          "It is paid once for each run, so give a run more work. Or prepare the input while the "
          "kernels compile, and load only what this run needs.",
          "",
          "It is paid once for each run, so give a run more work, and load only what it needs."};
    case Remedy::keep_processes:
      return {
          "Give each process more of the work: one that loops over the inputs starts only once."};
    case Remedy::shorten_end:
      return {"Write results as they come, on another thread, while the device still works."};
    case Remedy::move_less: break;
  }
  return {
      "Move less data, or overlap the transfers with the kernels on a second queue.", "",
      "Move less data: keep it on the device between the library's calls, or use a smaller type."};
}

}  // namespace

std::string_view boost_for(Remedy remedy) {
  switch (remedy) {
    case Remedy::pin_memory:
    case Remedy::pin_in_place: return "clgap boost --fixes pin";
    case Remedy::wait_less: return "clgap boost --fixes defer-waits";
    case Remedy::flush:
    case Remedy::sleep_in_waits: return "clgap boost";
    default: return "";
  }
}

std::string_view advice_for(Remedy remedy, Caller caller) {
  const RemedyWords words = words_for(remedy);
  if (caller == Caller::library && !words.library.empty()) return words.library;
  return caller == Caller::pyopencl && !words.pyopencl.empty() ? words.pyopencl : words.c;
}

}  // namespace clgap
