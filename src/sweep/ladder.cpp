#include "sweep/ladder.hpp"

#include <algorithm>
#include <array>

#include "embedded/beginner_blur.hpp"
#include "embedded/coalesced_blur.hpp"
#include "embedded/register_blur.hpp"
#include "embedded/separable_blur.hpp"

namespace clgap {
namespace {

constexpr std::array sources{embedded::beginner_blur, embedded::coalesced_blur,
                             embedded::register_blur, embedded::separable_blur};

// As in cl/blur/separable.cl.
constexpr std::uint64_t tile_rows = 32;
constexpr std::uint64_t most_columns = 64;

std::uint64_t rounded_up(std::uint64_t value, std::uint64_t unit) {
  return (value + unit - 1) / unit * unit;
}

Scalar int_of(std::uint64_t value) {
  const auto number = static_cast<std::int32_t>(value);
  const auto bytes = std::as_bytes(std::span(&number, 1));
  return {"int", {bytes.begin(), bytes.end()}};
}

}  // namespace

bool BlurRung::suits(const Session& session, Rung rung) {
  return rung > Rung::coalesced ||
         session.device().getInfo<CL_DEVICE_EXTENSIONS>().find("cl_khr_fp64") != std::string::npos;
}

BlurRung::BlurRung(const Session& session, Rung rung)
    : rung_(rung), side_(rung == Rung::separable ? most_columns : 32) {
  const HostTime begin = host_now();
  cl::Kernel kernel(session.build(std::string(sources.at(index_of(rung))), "", name_of(rung)),
                    "blur");
  build_time_ = host_now() - begin;

  // NVIDIA runs larger groups than it states for a kernel, so only a launch can tell.
  const std::array pixels{session.make_buffer(sizeof(float)), session.make_buffer(sizeof(float))};
  for (cl_uint i = 0; i < 2; ++i) kernel.setArg(i, pixels.at(i));
  for (cl_uint i = 2; i < (rung == Rung::separable ? 5U : 4U); ++i) kernel.setArg(i, cl_int{1});
  const cl::CommandQueue queue = session.make_queue();
  const std::size_t most = session.device().getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>();
  for (; side_ > 1; side_ /= 2) {
    const std::array<std::size_t, 2> range{group()[0], group()[1]};
    if (range[0] * range[1] <= most &&
        clEnqueueNDRangeKernel(queue(), kernel(), 2, nullptr, range.data(), range.data(), 0,
                               nullptr, nullptr) == CL_SUCCESS) {
      break;
    }
  }
  queue.finish();
}

std::vector<std::uint64_t> BlurRung::group() const {
  return {side_, rung_ == Rung::separable ? 1 : side_};
}

void BlurRung::add_steps(std::uint64_t size, std::uint64_t box, CycleConfig& cycle) const {
  const auto add = [&](std::size_t from, std::size_t to, std::uint64_t rows) -> KernelSpec& {
    cycle.order.push_back(cycle.steps.size());
    return cycle.steps
        .emplace_back(Step{.kind = StepKind::source,
                           .name = "blur",
                           .where = std::string(name_of(rung_)),
                           .buffers = {from, to},
                           .kernel = {.built_in = sources.at(index_of(rung_)),
                                      .name = "blur",

                                      .global = {rounded_up(size, side_), rows},
                                      .local = group(),
                                      .arguments = {BufferArgument{from}, BufferArgument{to},
                                                    int_of(size), int_of(box)}}})
        .kernel;
  };
  if (rung_ != Rung::separable) {
    add(0, 1, rounded_up(size, side_));
    return;
  }
  const std::size_t transposed = cycle.buffers.size();
  cycle.buffers.push_back({.name = "transposed", .size = cycle.buffers[0].size, .content = Lent{}});
  const std::uint64_t span = rounded_up(std::max(box, 2 * tile_rows), tile_rows);
  add(0, transposed, (size + span - 1) / span).arguments.emplace_back(int_of(span));
  add(transposed, 1, (size + span - 1) / span).arguments.emplace_back(int_of(span));
}

}  // namespace clgap
