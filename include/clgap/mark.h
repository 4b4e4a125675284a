/* Marks name the parts of a program, so that clgap's reports can split its host time.
 *
 *     for (int i = 0; i < steps; ++i) {
 *       clgap_mark_iteration("step");
 *       clgap_mark_begin("parse");
 *       parse();
 *       clgap_mark_end();
 *       ...
 *     }
 *
 * There is nothing to link, and a program that is not being recorded only calls an empty function.
 * Any thread may call them. Names are copied, up to 63 bytes. Define CLGAP_NO_MARKS to compile them
 * out. This is C89 with GNU attributes, and C++.
 */
#ifndef CLGAP_MARK_H
#define CLGAP_MARK_H

/* The first argument of the recorder's `void clgap_mark(int kind, const char* name)`. */
enum { CLGAP_MARK_BEGIN = 1, CLGAP_MARK_END = 2, CLGAP_MARK_ITERATION = 3 };

#if defined(__linux__) && defined(__GNUC__) && !defined(CLGAP_NO_MARKS)

#include <link.h>
#include <stdlib.h>
#include <string.h>

#define CLGAP_INLINE_ static __inline__ __attribute__((unused))
#ifdef __cplusplus
#define CLGAP_CAST_(type, value) reinterpret_cast<type>(value)
#else
#define CLGAP_CAST_(type, value) ((type)(value))
#endif

typedef void (*clgap_function_)(int, const char*);

/* Before glibc 2.34 dlsym needs -ldl, and a weak symbol stays null unless the program is position
 * independent. So the recorder carries an ELF note with the distance to its function, and this
 * looks for that note. <link.h> declares these two only for _GNU_SOURCE. */
struct clgap_module_ {
  ElfW(Addr) base;
  const char* name;
  const ElfW(Phdr) * segments;
  ElfW(Half) segment_count;
};
extern int clgap_each_module_(int (*)(struct clgap_module_*, size_t, void*),
                              void*) __asm__("dl_iterate_phdr");

CLGAP_INLINE_ int clgap_look_in_(struct clgap_module_* module, size_t size, void* found) {
  /* The lengths of its name and its content, the version of the function, and the name. */
  static const struct {
    ElfW(Word) head[3];
    char name[8];
  } note = {{6, 4, 1}, "clgap"};
  const ElfW(Phdr) * segment;
  (void)size;
  for (segment = module->segments; segment != module->segments + module->segment_count; ++segment) {
    ElfW(Addr) at = module->base + segment->p_vaddr;
    const ElfW(Addr) end = at + segment->p_memsz;
    for (; segment->p_type == PT_NOTE && at + sizeof note + 4 <= end; at += 4) {
      const char* const bytes = CLGAP_CAST_(const char*, at);
      const char* function = bytes + sizeof note;
      ElfW(Sword) distance;
      if (memcmp(bytes, &note, sizeof note) != 0) continue;
      memcpy(&distance, function, sizeof distance);
      function += distance;
      memcpy(found, &function, sizeof function);
      return 1;
    }
  }
  return 0;
}

CLGAP_INLINE_ void clgap_ignore_(int kind, const char* name) {
  (void)kind;
  (void)name;
}

CLGAP_INLINE_ void clgap_send_(int kind, const char* name) {
  static clgap_function_ known;
  clgap_function_ function = __atomic_load_n(&known, __ATOMIC_RELAXED);
  if (!function) {
    if (!getenv("CLGAP_SPOOL")) function = clgap_ignore_;
    /* As a layer, the recorder comes only with the first OpenCL call. */
    if (!function && !clgap_each_module_(clgap_look_in_, &function)) return;
    __atomic_store_n(&known, function, __ATOMIC_RELAXED);
  }
  function(kind, name);
}

#else

#ifdef __GNUC__
#define CLGAP_INLINE_ static __inline__ __attribute__((unused))
#else
#define CLGAP_INLINE_ static __inline
#endif
#define clgap_send_(kind, name) ((void)(name))

#endif

/* Begins a phase on this thread. Phases nest, and an instant belongs to the innermost. */
CLGAP_INLINE_ void clgap_mark_begin(const char* name) { clgap_send_(CLGAP_MARK_BEGIN, name); }

/* Ends this thread's innermost phase. */
CLGAP_INLINE_ void clgap_mark_end(void) { clgap_send_(CLGAP_MARK_END, ""); }

/* Says that an iteration of the loop `name` begins here, and that the one before it has ended. */
CLGAP_INLINE_ void clgap_mark_iteration(const char* name) {
  clgap_send_(CLGAP_MARK_ITERATION, name);
}

#endif
