#include "cli/completions.hpp"

#include <fmt/format.h>

#include <array>
#include <cctype>
#include <cstdint>

#include "base/text.hpp"
#include "cli/shipped_configs.hpp"

namespace clgap::cli {
namespace {

enum class Source : std::uint8_t { nothing, files, folders, programs };

/// What may stand as an option's value, or as a positional argument.
struct Offer {
  Source source = Source::nothing;
  /// With spaces between them.
  std::string words;
};

bool is_positional(const Option& option) { return !option.names.starts_with('-'); }

/// Goes by what the help calls the value: capitals are a placeholder, and the rest is literal.
Offer offer_for(const Command& command, const Option& option) {
  const std::string& value = is_positional(option) ? option.names : option.value;
  if (is_positional(option) && command.wraps_a_program) return {Source::programs};
  if (value == "DIR") return {Source::folders};
  if (option.names == "CONFIG")
    return {Source::files, fmt::format("{}", fmt::join(shipped_configs(command.name), " "))};
  if (value == "FILE" || value == "TRACE" || value == "CONFIG" || value == "BEFORE")
    return {Source::files};
  std::vector<std::string> words = split(value, '|');
  std::erase_if(words, [](const std::string& word) {
    return word.empty() || std::islower(static_cast<unsigned char>(word[0])) == 0;
  });
  return {Source::nothing, fmt::format("{}", fmt::join(words, " "))};
}

/// The parser gives each command the program's first option, which is --help.
std::vector<Option> with_help(const Command& program, const Command& command) {
  std::vector<Option> options = command.options;
  options.push_back(program.options.front());
  return options;
}

std::string with_backslashes(std::string_view text, std::string_view before) {
  std::string result;
  for (const char letter : text) {
    if (letter == '\\' || before.find(letter) != std::string_view::npos) result += '\\';
    result += letter;
  }
  return result;
}

constexpr std::string_view bash_script = R"(
_clgap() {
  local command='' option='' at word source words options current=${COMP_WORDS[COMP_CWORD]}
  for ((at = 1; at < COMP_CWORD; at++)); do
    word=${COMP_WORDS[at]}
    if [[ $option ]]; then
      [[ $word == = ]] || option=''
    elif [[ $word == -* ]]; then
      _clgap_offer "$command" "$word" && option=$word
    elif [[ ! $command ]]; then
      command=$word
    elif _clgap_offer "$command" '' && [[ $source == command ]]; then
      # The rest belongs to the program that clgap runs.
      mapfile -t COMPREPLY < <(compgen -A file -- "$current")
      compopt -o filenames 2>/dev/null
      return 0
    fi
  done
  [[ $option && $current == = ]] && current=''
  _clgap_offer "$command" "$option"
  [[ ! $option && $current == -* ]] && source='' words=$options
  mapfile -t COMPREPLY < <(
    compgen -W "$words" -- "$current"
    [[ $source ]] && compgen -A "$source" -- "$current"
  )
  [[ $source ]] && compopt -o filenames 2>/dev/null
  return 0
}
complete -F _clgap clgap
)";

std::string bash_offer(const Offer& offer) {
  constexpr std::array actions{"''", "file", "directory", "command"};
  return fmt::format("source={} words={}", actions.at(static_cast<std::size_t>(offer.source)),
                     shell_word(offer.words));
}

std::string bash_cases(const Command& command, const std::vector<Option>& options,
                       Offer positional) {
  std::vector<std::string> names;
  std::string cases;
  for (const Option& option : options) {
    if (is_positional(option)) {
      positional = offer_for(command, option);
      continue;
    }
    const std::vector<std::string> own = split(option.names, ',');
    names.insert(names.end(), own.begin(), own.end());
    if (!option.value.empty()) {
      cases += fmt::format("        {}) {} ;;\n", fmt::join(own, " | "),
                           bash_offer(offer_for(command, option)));
    }
  }
  return fmt::format(
      "    {})\n      options='{}'\n      case $2 in\n{}        '') {} ;;\n"
      "        *) return 1 ;;\n      esac ;;\n",
      shell_word(command.name), fmt::join(names, " "), cases, bash_offer(positional));
}

std::string zsh_action(const Offer& offer) {
  switch (offer.source) {
    case Source::programs: return "_normal";
    case Source::folders: return "_files -/";
    case Source::files:
      return offer.words.empty() ? "_files" : fmt::format("{{compadd {}; _files}}", offer.words);
    case Source::nothing: break;
  }
  return offer.words.empty() ? " " : fmt::format("({})", offer.words);
}

std::string zsh_arguments(const Command& command, const std::vector<Option>& options) {
  std::string text = "_arguments -S";
  const auto add = [&](const std::string& spec) { text += " \\\n        " + shell_word(spec); };
  for (const Option& option : options) {
    const std::string action = zsh_action(offer_for(command, option));
    if (is_positional(option)) {
      const char* rest = option.many ? "*" : "";
      add(fmt::format("{}:{}:{}", command.wraps_a_program ? "(-)*::" : rest, option.names, action));
      continue;
    }
    const bool flag = option.value.empty();
    const std::string value = fmt::format(":{}:{}", with_backslashes(option.value, ":"), action);
    for (const std::string& name : split(option.names, ',')) {
      add(fmt::format("{}{}[{}]{}", name, flag || !name.starts_with("--") ? "" : "=",
                      with_backslashes(option.help, "[]"), flag ? "" : value));
    }
  }
  return text;
}

/// In fish, a backslash also works between single quotes.
std::string fish_word(std::string_view text) { return "'" + with_backslashes(text, "'") + "'"; }

std::string fish_lines(const std::string& condition, const Command& command,
                       const std::vector<Option>& options) {
  std::string lines;
  for (const Option& option : options) {
    Offer offer = offer_for(command, option);
    if (offer.source == Source::folders) offer.words = "(__fish_complete_directories)";
    if (offer.source == Source::programs) {
      offer.words = fmt::format(
          "(contains -- (commandline -opc)[-1] -- {}; and __fish_complete_command)", command.name);
    }
    const bool files = offer.source == Source::files || offer.source == Source::programs;
    lines += "complete -c clgap -n " + fish_word(condition);
    if (!is_positional(option)) {
      for (const std::string& name : split(option.names, ','))
        lines += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
      lines += (option.value.empty() ? " -d " : " -r -d ") + fish_word(option.help);
    }
    if (!offer.words.empty()) lines += " -a " + fish_word(offer.words);
    lines += files ? " -F\n" : " -f\n";
  }
  return lines;
}

}  // namespace

std::string bash_completion(const Command& program, const std::vector<Command>& commands) {
  std::string cases;
  std::string names;
  for (const Command& command : commands) {
    cases += bash_cases(command, with_help(program, command), {});
    names += (names.empty() ? "" : " ") + command.name;
  }
  return fmt::format(
      "# Says what may follow command $1 and its option $2. Fails for a flag.\n"
      "_clgap_offer() {{\n  source='' words='' options=''\n  case $1 in\n{}{}  esac\n}}\n{}",
      bash_cases({}, program.options, {.words = names}), cases, bash_script);
}

std::string zsh_completion(const Command& program, const std::vector<Command>& commands) {
  std::string names;
  std::string cases;
  for (const Command& command : commands) {
    names += fmt::format("  {}\n", shell_word(command.name + ":" + command.summary));
    cases += fmt::format("    {})\n      {} ;;\n", command.name,
                         zsh_arguments(command, with_help(program, command)));
  }
  return fmt::format(
      "#compdef clgap\n\nlocal context state state_descr line\nlocal -A opt_args\n"
      "local -a clgap_commands=(\n{})\n"
      "{} \\\n        ':command:{{_describe command clgap_commands}}' '*:: :->rest' && return\n"
      "[[ $state == rest ]] &&\n  case $words[1] in\n{}  esac\n",
      names, zsh_arguments(program, program.options), cases);
}

std::string fish_completion(const Command& program, const std::vector<Command>& commands) {
  const std::string first = "test (count (commandline -opc)) = 1";
  std::string script = "complete -c clgap -f\n" + fish_lines(first, program, program.options);
  for (const Command& command : commands) {
    script += fmt::format("complete -c clgap -n {} -a {} -d {}\n", fish_word(first), command.name,
                          fish_word(command.summary));
    script += fish_lines(fmt::format("contains -- {} (commandline -opc)[2]", command.name), command,
                         with_help(program, command));
  }
  return script;
}

}  // namespace clgap::cli
