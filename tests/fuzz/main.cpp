#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>

#include "fuzz/targets.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

namespace {

/// Changes of single bytes rarely make a number large, or leave JSON valid.
void make_a_json_value_extreme(std::string& text, std::minstd_rand& random) {
  constexpr std::array extremes{"0",
                                "1",
                                "-1",
                                "7",
                                "4294967296",
                                "1000000000000000",
                                "2305843009213693952",
                                "4611686018427387904",
                                "-4611686018427387904",
                                "1e-300",
                                "1e18",
                                "null"};
  std::size_t begin = text.find(':', random() % text.size());
  begin = text.find_first_not_of(": ", begin);
  if (begin == std::string::npos) return;
  std::size_t end = begin;
  for (int depth = 0; end < text.size(); ++end) {
    const char letter = text[end];
    if (letter == '[' || letter == '{') ++depth;
    if (letter == ']' || letter == '}') --depth;
    if (depth < 0 || (letter == ',' && depth == 0)) break;
  }
  const bool is_text = text[begin] == '"';
  text.replace(begin, end - begin,
               text[begin] == '[' ? "[]"
               : is_text          ? R"("")"
                                  : extremes.at(random() % extremes.size()));
}

/// In place, so that the lengths around it still hold.
void make_a_varint_extreme(std::string& bytes, std::minstd_rand& random) {
  std::string number(4 + (random() % 6), '\xFF');
  number.front() = static_cast<char>(0xFE + (random() % 2));
  number.back() = static_cast<char>(random() % 0x80);
  const std::size_t at = random() % bytes.size();
  bytes.replace(at, number.size(), number.substr(0, bytes.size() - at));
}

}  // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t room, unsigned seed) {
  std::minstd_rand random(seed);
  if (size == 0 || random() % 2 == 0) return LLVMFuzzerMutate(data, size, room);
  std::string input(data, data + size);
  (input[0] == '{' ? make_a_json_value_extreme : make_a_varint_extreme)(input, random);
  return input.copy(reinterpret_cast<char*>(data), room);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  clgap::fuzz::CLGAP_READER({reinterpret_cast<const char*>(data), size});
  return 0;
}
