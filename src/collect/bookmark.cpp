#include "collect/bookmark.hpp"

#include <bit>

#include "trace/columns.hpp"

namespace clgap {

void Bookmark::append_to(std::string& bytes) const {
  for (const std::uint64_t number :
       {latest_stamp, std::bit_cast<std::uint64_t>(stamp_ns), calls, commands, chunks.size()})
    put_number(bytes, number);
  for (const Chunk& it : chunks) {
    for (const std::uint32_t number :
         {it.index, it.thread, it.sequence, it.read, it.finished ? 1U : 0U})
      put_number(bytes, number);
  }
  holdings.append_to(bytes);
}

Bookmark Bookmark::take_from(std::string_view& bytes) {
  Bookmark it{.latest_stamp = take_number(bytes),
              .stamp_ns = std::bit_cast<double>(take_number(bytes)),
              .calls = take_number(bytes),
              .commands = take_number(bytes)};
  const auto next = [&] { return static_cast<std::uint32_t>(take_number(bytes)); };
  for (std::uint64_t count = take_number(bytes); count > 0; --count)
    it.chunks.push_back({next(), next(), next(), next(), next() != 0});
  it.holdings = HoldingsTracker::take_from(bytes);
  return it;
}

}  // namespace clgap
