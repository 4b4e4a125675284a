#include "collect/boost_outcome.hpp"

#include <algorithm>
#include <cmath>

namespace clgap {
namespace {

using wire::Hindrance;

/// As for `whatif`: a fix helps if it surely saves this share, and is no gain if it surely saves
/// less than twice that.
constexpr double notable_saving = 0.01;
constexpr double notable_cpu_saving = 0.05;

const char* reason_for(Hindrance why) {
  switch (why) {
    case Hindrance::none: break;
    case Hindrance::threads: return "several threads call OpenCL at once";
    case Hindrance::callback: return "the program or a library of it uses callbacks";
    case Hindrance::user_event: return "the program uses user events";
    case Hindrance::shared_memory: return "the program uses SVM, or shares objects with OpenGL";
    case Hindrance::extension: return "the program uses an extension that clgap cannot follow";
    case Hindrance::forked: return "the process was forked from one with OpenCL queues";
    case Hindrance::too_many_objects: return "the program has more objects than clgap can follow";
    case Hindrance::driver_error: return "the driver reported an error";
    case Hindrance::no_watch:
      return "it needs Linux 5.15 and userfaultfd, which most containers refuse";
    case Hindrance::failed_trial: return "the driver does not let go of pinned memory cleanly";
    case Hindrance::untested_driver: return "not tested on this driver; `--fixes pin` tries it";
    case Hindrance::no_source:
      return "a kernel from a binary may call printf; for pyopencl, set PYOPENCL_NO_CACHE=1";
    case Hindrance::nothing_to_do: return "the loop has nothing for it to change";
    case Hindrance::no_repeated_copies:
      return "no buffer copy that is large enough repeats its host range";
    case Hindrance::short_lived_memory:
      return "the copied memory is soon freed or put to other use, or the loop maps buffers";
    case Hindrance::unfit_memory:
      return "the copied memory is pinned already, shared, a file's, or too large";
    case Hindrance::no_host_work: return "no host work follows an unflushed command";
    case Hindrance::short_waits: return "the waits are short";
    case Hindrance::no_spinning: return "the driver sleeps in its waits already";
    case Hindrance::uneven_waits: return "the waits differ too much in length";
    case Hindrance::waits_are_needed: return "the waits are for copies that the host can see";
    case Hindrance::may_print: return "a kernel may call printf";
    case Hindrance::host_memory: return "a command uses memory that the host can see";
    case Hindrance::out_of_order: return "the queue is out of order";
    case Hindrance::several_queues: return "the loop goes from one queue to another";
  }
  return "it stood aside";
}

double sane(double ns) {
  constexpr auto longest_ns = 1e18;
  return std::isfinite(ns) ? std::clamp(ns, -longest_ns, longest_ns) : 0;
}

Range range_of(const wire::Figure& it) {
  const double margin_ns = sane(std::sqrt(it.squared_margin));
  return {round_ns(sane(it.ns)), round_ns(sane(it.ns) - margin_ns),
          round_ns(sane(it.ns) + margin_ns)};
}

GainVerdict verdict_on(const Range& saving, double notable_ns) {
  if (static_cast<double>(*saving.low_ns) > notable_ns) return GainVerdict::helps;
  return static_cast<double>(*saving.high_ns) < 2 * notable_ns ? GainVerdict::no_gain
                                                               : GainVerdict::undecided;
}

void judge(const wire::BoostTally& tally, wire::FixId id, FixOutcome& fix) {
  const wire::FixTally& it = tally.fixes.at(index_of(id));
  const auto why = static_cast<Hindrance>(it.hindrance);
  const double loop_ns = sane(tally.before_ns);
  const bool was_tried = sane(it.tried_ns) >= 1 && loop_ns >= 1;
  const bool was_mostly_on = was_tried && it.on_ns > 0.6 * it.tried_ns;
  // It may still have staged copies, or put off the waits for other kernels.
  const bool only_limits = why == Hindrance::no_source && was_tried;
  if (why != Hindrance::none && !was_mostly_on && !only_limits) {
    fix.reason = reason_for(why);
    if (why >= Hindrance::nothing_to_do) fix.verdict = GainVerdict::no_gain;
    return;
  }
  if (!was_tried) {
    fix.reason = "the loop ended too soon to measure it";
    return;
  }
  fix.applied = tally.trial != 0 || was_mostly_on || (tally.kept & bit_of(id)) != 0;
  if (why != Hindrance::none)
    fix.reason =
        std::string(only_limits ? "in part: " : "until it stood aside: ") + reason_for(why);
  const wire::Saving& saving = fix.applied && tally.trial == 0 ? it.saved : it.worth;
  const Range cpu = range_of(saving.cpu);
  fix.saving = range_of(saving.wall);
  fix.cpu_saving_ns = cpu.value_ns;
  fix.ratio = static_cast<double>(fix.saving.value_ns) / loop_ns;
  fix.cpu_ratio = static_cast<double>(cpu.value_ns) / loop_ns;
  fix.verdict = verdict_on(fix.saving, notable_saving * loop_ns);
  if (id == wire::FixId::sleep_waits) {
    const bool costs = static_cast<double>(*fix.saving.high_ns) < -notable_saving * loop_ns;
    fix.verdict = costs ? GainVerdict::no_gain : verdict_on(cpu, notable_cpu_saving * loop_ns);
  }
  if (fix.applied) return;
  if (only_limits) {
    fix.reason = reason_for(why);
  } else {
    fix.reason = fix.verdict == GainVerdict::helps ? "in the end the job did as well without it"
                                                   : "it was not shown to help";
  }
}

}  // namespace

Boost outcome_of(const wire::BoostTally& tally) {
  Boost boost{.trial = tally.trial != 0,
              .iterations = tally.iterations,
              .saving = range_of(tally.saved.wall),
              .cpu_saving_ns = range_of(tally.saved.cpu).value_ns,
              .pinned_ranges = tally.pinned_ranges,
              .pinned_bytes = tally.pinned_bytes};
  if (const auto count = static_cast<double>(tally.measured_iterations); count > 0) {
    boost.before_ns = round_ns(sane(tally.before_ns) / count);
    boost.after_ns = round_ns(sane(tally.after_ns) / count);
  }
  for (std::size_t i = 0; i < wire::fix_count; ++i) {
    const auto id = static_cast<wire::FixId>(i);
    FixOutcome& fix = boost.fixes.emplace_back(FixOutcome{std::string(wire::fix_names.at(i))});
    if ((tally.asked & bit_of(id)) == 0) {
      fix.reason = "not asked for";
    } else if (tally.iterations == 0) {
      fix.reason = "no loop ran for long enough";
    } else {
      judge(tally, id, fix);
    }
  }
  return boost;
}

}  // namespace clgap
