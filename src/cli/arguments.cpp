#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "base/text.hpp"
#include "cli/command.hpp"

namespace clgap::cli {
namespace {

void add_command(CLI::App& app, const Command& command) {
  CLI::App* parser = app.add_subcommand(command.name, command.summary);
  for (const Option& option : command.options) {
    const bool flag = option.value.empty() && option.names.starts_with('-');
    CLI::Option* added = flag ? parser->add_flag(option.names, option.help)
                              : parser->add_option(option.names, option.help);
    added->type_name(option.value)->required(option.required);
    if (option.many) added->expected(1, -1)->allow_extra_args();
    for (const std::string& other : option.excludes) added->excludes(other);
  }
}

/// CLI11 names an unknown word, but not what may have been meant.
void refuse_unknown_words(const std::vector<Command>& commands,
                          const std::vector<std::string>& words) {
  if (words.empty() || words[0].starts_with('-')) return;
  const auto command = std::ranges::find(commands, words[0], &Command::name);
  std::vector<std::string> known;
  std::string unknown;
  if (command == commands.end()) {
    for (const Command& other : commands) known.push_back(other.name);
    unknown = words[0];
  } else {
    known = {"--help"};
    for (const Option& option : command->options) {
      if (option.names.starts_with('-')) known.push_back(split(option.names, ',').back());
    }
    const auto word = std::find_if(words.begin(), std::ranges::find(words, "--"), [&](auto& text) {
      return text.starts_with("--") && std::ranges::count(known, split(text, '=')[0]) == 0;
    });
    if (word == std::ranges::find(words, "--")) return;
    unknown = split(*word, '=')[0];
  }
  throw InputError(fmt::format(
      "unknown {} {}. {}", command == commands.end() ? "command" : "option", in_quotes(unknown),
      suggestion(unknown, std::vector<std::string_view>(known.begin(), known.end()))));
}

}  // namespace

int dispatch(const std::vector<Command>& commands, const std::vector<std::string>& words) {
  CLI::App app("clgap accounts for all the wall time of an OpenCL job.", "clgap");
  app.set_version_flag("--version", "clgap " CLGAP_VERSION);
  app.require_subcommand(0, 1);
  for (const Command& command : commands) add_command(app, command);
  try {
    app.parse(std::vector<std::string>(words.rbegin(), words.rend()));
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    refuse_unknown_words(commands, words);
    throw InputError(fmt::format("{}. See --help.", printable(error.what())));
  }
  for (const Command& command : commands) {
    const CLI::App* parser = app.get_subcommand(command.name);
    if (!parser->parsed()) continue;
    return command.run(Arguments(
        [parser](const std::string& name) { return parser->get_option(name)->results(); }));
  }
  throw InputError("name a command.\n" + app.help());
}

}  // namespace clgap::cli
