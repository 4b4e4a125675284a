// What include/clgap/mark.h and python/clgap.py call.

#include "recorder/marks.hpp"

#include "clgap/mark.h"
#include "recorder/process.hpp"

namespace clgap::recorder {
namespace {

using wire::MarkRecord;

/// A thread's open phases. Those that nest deeper count as the deepest that has a name.
struct OpenPhases {
  std::uint64_t depth;
  std::array<wire::MarkName, wire::most_phase_depth> names;
};

/// A pointer, because a library that is loaded late gets little thread-local room.
constinit thread_local OpenPhases* open_phases = nullptr;
constinit pthread_once_t once = PTHREAD_ONCE_INIT;
constinit pthread_key_t key = 0;
constinit bool has_key = false;

void end_thread(void* phases) {
  open_phases = nullptr;
  std::free(phases);
}

OpenPhases* make_open_phases() {
  const KeepErrno keep;
  pthread_once(&once, [] { has_key = pthread_key_create(&key, end_thread) == 0; });
  open_phases = has_key ? create<OpenPhases>() : nullptr;
  if (has_key) pthread_setspecific(key, open_phases);
  return open_phases;
}

/// A long name is cut before a character, and never within one.
wire::MarkName name_of(const char* text) {
  if (text == nullptr || *text == 0) text = "(unnamed)";
  wire::MarkName name{};
  std::size_t length = strnlen(text, name.size() - 1);
  while (length > name.size() - 4 && (static_cast<unsigned char>(text[length]) & 0xC0U) == 0x80U)
    --length;
  std::memcpy(name.data(), text, length);
  return name;
}

void write(Thread& thread, MarkRecord::Flags flags, const wire::MarkName& name) {
  const Stamp now = thread.writer.now();
  thread.writer.write(MarkRecord{{.flags = flags, .stamp = now}, now, name});
  thread.marks_phases = thread.marks_phases || flags == MarkRecord::begin;
  if (now >= thread.next_cpu_reading) thread.publish_cpu_time(now);
}

void mark(int kind, const char* text) {
  Thread* thread = is_recording() ? recording_thread() : nullptr;
  if (kind == CLGAP_MARK_ITERATION && thread != nullptr)
    write(*thread, MarkRecord::iteration, name_of(text));
  OpenPhases* open = open_phases;
  if (kind == CLGAP_MARK_BEGIN) {
    if (open == nullptr) open = make_open_phases();
    if (open == nullptr || ++open->depth > open->names.size()) return;
    const wire::MarkName& name = open->names[open->depth - 1] = name_of(text);
    if (thread != nullptr) write(*thread, MarkRecord::begin, name);
  } else if (kind == CLGAP_MARK_END && open != nullptr && open->depth > 0) {
    if (--open->depth >= open->names.size() || thread == nullptr) return;
    write(*thread, MarkRecord::end,
          open->depth == 0 ? wire::MarkName{} : open->names[open->depth - 1]);
  }
}

}  // namespace

void record_open_phase(Thread& thread) {
  const OpenPhases* open = open_phases;
  if (open == nullptr || open->depth == 0) return;
  write(thread, MarkRecord::begin,
        open->names[std::min<std::size_t>(open->depth, open->names.size()) - 1]);
}

void record_last_phase(Thread& thread) {
  if (thread.marks_phases) write(thread, MarkRecord::end, {});
}

}  // namespace clgap::recorder

extern "C" [[gnu::visibility("default")]] void clgap_mark(int kind, const char* name) {
  clgap::recorder::mark(kind, name);
}
extern "C" [[gnu::visibility("hidden"), gnu::used, gnu::alias("clgap_mark")]] void clgap_own_mark(
    int kind, const char* name);

// The note by which mark.h finds that function.
asm(R"(.pushsection .note.clgap, "a", %note
       .balign 4
       .long 6, 4, 1
       .asciz "clgap"
       .balign 4
       .long clgap_own_mark - .
       .popsection)");
