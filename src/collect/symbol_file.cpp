#include "collect/symbol_file.hpp"

#include <cxxabi.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <cstdlib>
#include <filesystem>
#include <span>

#include "collect/dwfl_callbacks.hpp"

namespace clgap {
namespace {

constexpr Dwfl_Callbacks callbacks{.find_elf = dwfl_build_id_find_elf,
                                   .find_debuginfo = dwfl_standard_find_debuginfo,
                                   .section_address = dwfl_offline_section_address};

int find_no_debug_file(Dwfl_Module* /*module*/, void** /*data*/, const char* /*name*/,
                       Dwarf_Addr /*base*/, const char* /*file*/, const char* /*link*/,
                       GElf_Word /*checksum*/, char** /*found*/) {
  return -1;
}

template <class Item>
using Malloced = std::unique_ptr<Item, decltype(&std::free)>;

/// Without the parameters, which can fill a screen.
std::string readable(const char* symbol) {
  if (symbol == nullptr) return "";
  const bool mangled = std::string_view(symbol).starts_with("_Z");
  const Malloced<char> plain(
      mangled ? abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr) : nullptr, std::free);
  if (!plain) return symbol;
  std::string name = plain.get();
  constexpr std::string_view nameless = "(anonymous namespace)::";
  for (std::size_t at = 0; (at = name.find(nameless, at)) != std::string::npos;)
    name.erase(at, nameless.size());
  const std::size_t close = name.rfind(')');
  int depth = 0;
  for (std::size_t at = close; at < name.size(); --at) {
    depth += static_cast<int>(name[at] == ')') - static_cast<int>(name[at] == '(');
    if (depth == 0) return name.substr(0, at);
  }
  return name;
}

std::string function_of(Dwarf_Die& scope) {
  Dwarf_Attribute attribute;
  for (const unsigned name : {DW_AT_linkage_name, DW_AT_name}) {
    if (const char* text = dwarf_formstring(dwarf_attr_integrate(&scope, name, &attribute))) {
      return readable(text);
    }
  }
  return "";
}

/// Where an inlined function was called.
SourceFrame call_of(Dwarf_Die& scope, Dwarf_Die& unit) {
  Dwarf_Attribute attribute;
  Dwarf_Word file = 0;
  Dwarf_Word line = 0;
  Dwarf_Files* files = nullptr;
  if (dwarf_formudata(dwarf_attr(&scope, DW_AT_call_file, &attribute), &file) != 0 ||
      dwarf_formudata(dwarf_attr(&scope, DW_AT_call_line, &attribute), &line) != 0 ||
      dwarf_getsrcfiles(&unit, &files, nullptr) != 0) {
    return {};
  }
  const char* name = dwarf_filesrc(files, file, nullptr, nullptr);
  return name == nullptr ? SourceFrame{} : SourceFrame{.file = name, .line = line};
}

Dwarf_Die* unit_at(Dwfl_Module* module, Dwarf_Addr address, Dwarf_Addr& bias) {
  Dwarf_Die* unit = dwfl_module_addrdie(module, address, &bias);
  if (unit != nullptr && dwarf_haspc(unit, address - bias) > 0) return unit;
  // Clang writes no index of addresses.
  for (unit = nullptr; (unit = dwfl_module_nextcu(module, unit, &bias)) != nullptr;) {
    if (dwarf_haspc(unit, address - bias) > 0) break;
  }
  return unit;
}

/// Adds the functions that hold `address`, outermost first. libdw's own search does not look for
/// lambdas and local classes inside functions that lie elsewhere.
// NOLINTNEXTLINE(misc-no-recursion): the depth is limited.
bool find_scopes(Dwarf_Die& parent, Dwarf_Addr address, int depth, std::vector<Dwarf_Die>& scopes) {
  constexpr int deepest = 128;
  Dwarf_Die child;
  if (depth == deepest || dwarf_child(&parent, &child) != 0) return false;
  do {
    const int tag = dwarf_tag(&child);
    const bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
    if (is_function && dwarf_haspc(&child, address) > 0) {
      scopes.push_back(child);
      find_scopes(child, address, depth + 1, scopes);
      return true;
    }
    if (tag != DW_TAG_inlined_subroutine && find_scopes(child, address, depth + 1, scopes))
      return true;
  } while (dwarf_siblingof(&child, &child) == 0);
  return false;
}

}  // namespace

const Dwfl_Callbacks without_debug_files{.find_elf = dwfl_linux_proc_find_elf,
                                         .find_debuginfo = find_no_debug_file,
                                         .section_address = dwfl_offline_section_address};

SymbolFile::SymbolFile(const std::string& path, const std::string& build_id) {
  // No line of the system's libraries is the user's own.
  const bool is_systems = path.starts_with("/usr/lib") || path.starts_with("/lib");
  session_.reset(dwfl_begin(is_systems ? &without_debug_files : &callbacks), dwfl_end);
  std::error_code absent;
  if (!session_ || !std::filesystem::is_regular_file(path, absent)) return;
  // At base 0, an address is what the file itself calls it.
  Dwfl_Module* module = dwfl_report_elf(session_.get(), "", path.c_str(), -1, 0, true);
  dwfl_report_end(session_.get(), nullptr, nullptr);
  const unsigned char* bits = nullptr;
  GElf_Addr where = 0;
  const int length = module == nullptr ? -1 : dwfl_module_build_id(module, &bits, &where);
  if (length < 0) return;
  if (build_id.empty() || build_id == std::string(bits, bits + length)) module_ = module;
}

std::vector<SourceFrame> SymbolFile::frames_at(std::uint64_t offset) const {
  std::vector<SourceFrame> frames(1);
  if (module_ == nullptr) return frames;
  const Dwarf_Addr address = offset - 1;  // within the call itself
  Dwarf_Addr bias = 0;
  Dwarf_Die* unit = unit_at(module_, address, bias);
  Dwarf_Line* row = unit == nullptr ? nullptr : dwarf_getsrc_die(unit, address - bias);
  const char* file = row == nullptr ? nullptr : dwarf_linesrc(row, nullptr, nullptr);
  if (int line = 0; file != nullptr && dwarf_lineno(row, &line) == 0 && line > 0) {
    frames[0] = {.file = file, .line = static_cast<std::uint64_t>(line)};
    std::vector<Dwarf_Die> scopes;
    find_scopes(*unit, address - bias, 0, scopes);
    for (; !scopes.empty(); scopes.pop_back()) {
      frames.back().function = function_of(scopes.back());
      if (dwarf_tag(&scopes.back()) == DW_TAG_subprogram) break;
      int declared = 0;
      frames.back().is_inlined_helper =
          dwarf_decl_line(&scopes.back(), &declared) == 0 &&
          frames.back().line - static_cast<std::uint64_t>(declared) <= 1;
      frames.push_back(call_of(scopes.back(), *unit));
    }
  }
  GElf_Off within = 0;
  GElf_Sym symbol{};
  const char* name =
      dwfl_module_addrinfo(module_, address, &within, &symbol, nullptr, nullptr, nullptr);
  // In a stripped file the nearest symbol is usually another function's.
  if (name != nullptr && within < symbol.st_size) frames.back().function = readable(name);
  return frames;
}

bool SymbolFile::defines(std::string_view wanted) const {
  const int count = module_ == nullptr ? 0 : dwfl_module_getsymtab(module_);
  for (int i = 0; i < count; ++i) {
    GElf_Sym symbol{};
    GElf_Addr address = 0;
    const char* name =
        dwfl_module_getsym_info(module_, i, &symbol, &address, nullptr, nullptr, nullptr);
    if (name != nullptr && symbol.st_shndx != SHN_UNDEF && wanted == name) return true;
  }
  return false;
}

}  // namespace clgap
