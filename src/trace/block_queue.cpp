#include "trace/block_queue.hpp"

#include <fcntl.h>
#include <sys/statvfs.h>
#include <zstd.h>

#include <cstdlib>
#include <utility>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace clgap {

bool BlockQueue::push(const std::string& block) {
  if (!empty() && (!in_file_.empty() || memory_bytes_ + block.size() > room_.memory_bytes))
    return write(block);
  in_memory_.push_back(block);
  memory_bytes_ += block.size();
  return true;
}

bool BlockQueue::write(const std::string& block) {
  if (room_.folder.empty() || write_at_ - read_at_ >= room_.file_bytes) return false;
  if (!file_) {
    std::string name = room_.folder / ".clgap-backlog-XXXXXX";
    file_ = Descriptor(mkostemp(name.data(), O_CLOEXEC));
    if (file_) unlink(name.c_str());
  }
  struct statvfs disk{};
  if (fstatvfs(file_.get(), &disk) != 0 || disk.f_bavail * disk.f_frsize < room_.spared_bytes)
    return false;
  std::string frame(ZSTD_compressBound(block.size()), 0);
  const std::size_t size = ZSTD_compress(frame.data(), frame.size(), block.data(), block.size(), 1);
  if (ZSTD_isError(size) != 0 ||
      pwrite(file_.get(), frame.data(), size, static_cast<off_t>(write_at_)) !=
          static_cast<ssize_t>(size))
    return false;
  in_file_.emplace_back(size, block.size());
  write_at_ += size;
  return true;
}

std::string BlockQueue::pop() {
  if (!in_memory_.empty()) {
    std::string block = std::move(in_memory_.front());
    in_memory_.pop_front();
    memory_bytes_ -= block.size();
    return block;
  }
  const auto [size, full_size] = in_file_.front();
  std::string frame(size, 0);
  std::string block(full_size, 0);
  if (pread(file_.get(), frame.data(), size, static_cast<off_t>(read_at_)) != size ||
      ZSTD_decompress(block.data(), full_size, frame.data(), size) != full_size) {
    throw InputError("cannot read back what waited for analysis in " +
                     in_quotes(room_.folder.string()) + ".");
  }
  in_file_.pop_front();
  constexpr std::uint64_t freed_at_once = 16U << 20U;
  const std::uint64_t before = std::exchange(read_at_, read_at_ + size);
  if (in_file_.empty()) {
    file_ = Descriptor();
    read_at_ = write_at_ = 0;
  } else if (before / freed_at_once != read_at_ / freed_at_once) {
    fallocate(file_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
              static_cast<off_t>(read_at_));
  }
  return block;
}

}  // namespace clgap
