#include "collect/backlog.hpp"

namespace clgap {
namespace {

constexpr std::uint64_t events_per_block = 16384;

}  // namespace

void Backlog::consume(const Event& event) {
  if (!holding_ && empty()) {
    sink_->consume(event);
    return;
  }
  encoder_.add(event);
  if (encoder_.events() < events_per_block) return;
  seal();
  if (bytes_ > most_bytes_) release_some();
}

void Backlog::seal() {
  std::string& block = blocks_.emplace_back();
  block.reserve(encoder_.bytes() + (column_count * longest_number));
  encoder_.append_to(block);
  bytes_ += block.size();
  // Command ids are differences from this number, so any will do if both sides use it.
  encoder_.reset(0);
}

bool Backlog::release_some() {
  if (blocks_.empty() && encoder_.events() > 0) seal();
  if (blocks_.empty()) return false;
  std::string_view block = blocks_.front();
  EventDecoder decoder(block, 0);
  for (Event event; decoder.next(event);) sink_->consume(event);
  bytes_ -= blocks_.front().size();
  blocks_.pop_front();
  return true;
}

}  // namespace clgap
