#include "codec/yaml_file.hpp"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <sstream>
#include <system_error>

#include "codec/config.hpp"
#include "codec/text.hpp"
#include "core/model/limits.hpp"

namespace weir {
namespace {

std::string shown_name(const std::filesystem::path& file) {
  return printable(file.string(), limits::text_bytes);
}

std::string read_bounded(const std::filesystem::path& file) {
  std::ifstream stream{file, std::ios::binary};
  std::string text(yaml_file_bytes + 1, '\0');
  if (!stream || stream.read(text.data(), std::ssize(text)).bad()) {
    throw InputError{fmt::format("{}: cannot be read: {}", shown_name(file),
                                 std::generic_category().message(errno))};
  }
  text.resize(static_cast<std::size_t>(stream.gcount()));
  if (text.size() > yaml_file_bytes) {
    throw InputError{
        fmt::format("{}: is larger than the limit of {} bytes", shown_name(file), yaml_file_bytes)};
  }
  return text;
}

/// The usual causes of a syntax error that an editor does not show.
std::string invisible_cause(const std::string& text) {
  const auto line_of = [&](std::size_t at) {
    return std::count(&text.front(), &text[at], '\n') + 1;
  };
  if (const std::size_t tab = text.find("\n\t"); tab != std::string::npos) {
    return fmt::format("; line {} is indented with a tab, not spaces", line_of(tab + 1));
  }
  if (const std::size_t space = text.find("\u00a0"); space != std::string::npos) {
    return fmt::format("; line {} holds a no-break space", line_of(space));
  }
  if (const std::size_t fence = text.find("```"); fence != std::string::npos) {
    return fmt::format("; line {} is a Markdown fence", line_of(fence));
  }
  return "";
}

/// Watches a first pass of the parser, and stops it at what Weir will not read.
class Guard : public YAML::EventHandler {
 public:
  explicit Guard(std::filesystem::path file) : file_{std::move(file)} {}

  void OnDocumentStart(const YAML::Mark& /*mark*/) override { ++documents_; }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& /*mark*/, YAML::anchor_t /*anchor*/) override {}
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t /*anchor*/) override {
    if (++aliases_ > yaml_file_aliases) {
      stop(mark, fmt::format("more aliases than the limit of {}", yaml_file_aliases));
    }
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t /*anchor*/,
                const std::string& /*value*/) override {
    check_node(mark, tag);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t /*anchor*/,
                       YAML::EmitterStyle::value /*style*/) override {
    descend(mark, tag);
  }
  void OnSequenceEnd() override { --depth_; }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t /*anchor*/,
                  YAML::EmitterStyle::value /*style*/) override {
    descend(mark, tag);
  }
  void OnMapEnd() override { --depth_; }

  [[nodiscard]] const YAML::Mark& last_node() const { return last_node_; }

  [[noreturn]] void stop(const YAML::Mark& mark, std::string_view cause) const {
    throw InputError{fmt::format("{}: {}", place_in(file_, mark.line), cause)};
  }

 private:
  void check_node(const YAML::Mark& mark, const std::string& tag) {
    last_node_ = mark;
    if (documents_ > 1) {
      stop(mark, "a second document begins here; a file holds one");
    }
    // "?" and "!" stand for no tag, on a plain and on a quoted value.
    if (tag != "?" && tag != "!" && !tag.starts_with("tag:yaml.org,2002:")) {
      stop(mark, "YAML tags are not supported; put a value that begins with '!' in quotes");
    }
  }

  void descend(const YAML::Mark& mark, const std::string& tag) {
    check_node(mark, tag);
    if (++depth_ > limits::nesting) {
      stop(mark, fmt::format("nesting is deeper than the limit of {}", limits::nesting));
    }
  }

  std::filesystem::path file_;
  YAML::Mark last_node_;
  int documents_ = 0;
  int depth_ = 0;
  int aliases_ = 0;
};

}  // namespace

YAML::Node load_yaml(const std::filesystem::path& file) {
  const std::string text = read_bounded(file);
  // To yaml-cpp this is one line, and if that begins as a comment, an empty file.
  if (text.find('\r') < text.find_last_not_of('\r') && text.find('\n') == std::string::npos) {
    throw InputError{shown_name(file) +
                     ": its lines end in a carriage return alone, not in a line feed"};
  }
  Guard guard{file};
  try {
    // If a line break ends the file, yaml-cpp lets an unclosed quote swallow all that follows it.
    std::istringstream stream{text.substr(0, text.find_last_not_of(" \t\r\n") + 1)};
    YAML::Parser parser{stream};
    // An empty document may follow. At a stray comma yaml-cpp finds such documents without end.
    for (int documents = 0; parser.HandleNextDocument(guard); ++documents) {
      if (documents == 2) {
        throw InputError{shown_name(file) + ": not one YAML document: a stray ',' or '---'"};
      }
    }
    return YAML::Load(text);
  } catch (const YAML::Exception& error) {
    if (error.msg == YAML::ErrorMsg::EOF_IN_SCALAR) {
      guard.stop(guard.last_node(), "not valid YAML: a quote here or just below is never closed");
    }
    // Where one of yaml-cpp's messages quotes the input, it does so after a colon.
    guard.stop(error.mark, "not valid YAML: " + error.msg.substr(0, error.msg.find(':')) +
                               invisible_cause(text));
  }
}

std::string place_in(const std::filesystem::path& file, int line) {
  return fmt::format("{}:{}", shown_name(file), std::max(line, 0) + 1);
}

}  // namespace weir
