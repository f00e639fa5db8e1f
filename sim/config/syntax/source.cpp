#include "config/syntax/source.h"

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <system_error>
#include <utility>

#include "core/limits.h"
#include "core/text.h"
#include "core/units.h"

namespace streamsim {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t chunk_bytes = 1 << 14;

struct Converted {
  std::string text;
  std::size_t valid_bytes = 0;  // of the input, before its first fault
};

Converted convert(std::string_view bytes, const char* from, const char* to) {
  iconv_t converter = iconv_open(to, from);
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    throw InputError(fmt::format("this system's iconv cannot convert {} to {}", from, to));
  Converted result;
  char* in = const_cast<char*>(bytes.data());  // iconv does not write to it
  std::size_t in_left = bytes.size();
  std::array<char, chunk_bytes> buffer{};
  for (bool more = true; more;) {
    char* out = buffer.data();
    std::size_t out_left = buffer.size();
    more = iconv(converter, &in, &in_left, &out, &out_left) == static_cast<std::size_t>(-1) && errno == E2BIG;
    result.text.append(buffer.data(), out);
  }
  iconv_close(converter);
  result.valid_bytes = bytes.size() - in_left;
  return result;
}

std::size_t valid_utf8_bytes(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return text.size();
  return convert(text, "UTF-8", "UTF-16LE").valid_bytes;
}

// By the byte-order mark, or by the zero bytes of two first characters that are ASCII. Null for UTF-8.
const char* wide_encoding(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE\0\0"sv)) return "UTF-32LE";
  if (bytes.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32BE";
  const auto zeros_from = [&](std::size_t at) { return bytes.size() >= 4 && bytes[at] == 0 && bytes[at + 2] == 0; };
  if (bytes.starts_with("\xFF\xFE") || zeros_from(1)) return "UTF-16LE";
  if (bytes.starts_with("\xFE\xFF") || zeros_from(0)) return "UTF-16BE";
  return nullptr;
}

// Web pages and word processors put these where a space was typed. Inside a name they are left alone.
std::size_t odd_space_at(std::string_view text, std::size_t at) {
  if (static_cast<unsigned char>(text[at]) < 0x80) return 0;
  const auto is = [&](int (*test)(int), std::size_t place) {
    return place < text.size() && test(static_cast<unsigned char>(text[place])) != 0;
  };
  for (const std::string_view space : {"\u00A0"sv, "\u2007"sv, "\u2009"sv, "\u202F"sv})
    if (text.substr(at).starts_with(space))
      return is(std::isalpha, at - 1) && is(std::isalnum, at + space.size()) ? 0 : space.size();
  return 0;
}

// A log that was captured from a terminal keeps these.
std::size_t colour_code_at(std::string_view text, std::size_t at) {
  if (text[at] != '\x1B' || !text.substr(at + 1).starts_with('[')) return 0;
  const std::size_t end = text.find_first_not_of("0123456789;", at + 2);
  return end != std::string_view::npos && text[end] == 'm' ? end + 1 - at : 0;
}

void tidy(std::string& text) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  std::size_t from = 0;
  while (std::string_view(text).substr(from).starts_with(mark)) from += mark.size();
  std::size_t to = 0;
  for (; from < text.size(); ++from) {
    if (text[from] == '\r' && text[from + 1] == '\n') continue;
    if (const std::size_t code = colour_code_at(text, from); code > 0) {
      from += code - 1;
      continue;
    }
    const std::size_t space = odd_space_at(text, from);
    text[to++] = space > 0 ? ' ' : text[from] == '\r' ? '\n' : text[from];
    if (space > 0) from += space - 1;
  }
  text.resize(to);
}

// Empties the two lines of a Markdown fence around the whole text, so that the others keep their numbers.
void drop_fence(std::string& text) {
  const std::string_view content = trim(text);
  if (!content.starts_with("```") || !content.ends_with("\n```")) return;
  const std::size_t opening = text.find("```");
  text.resize(text.rfind("```"));
  text.erase(opening, text.find('\n', opening) - opening);
}

std::string read_all(std::FILE* file, const std::string& name, const Location& named_at) {
  std::string bytes;
  std::array<char, chunk_bytes> buffer{};
  while (file && std::feof(file) == 0 && std::ferror(file) == 0) {
    bytes.append(buffer.data(), std::fread(buffer.data(), 1, buffer.size(), file));
    if (std::ssize(bytes) > limits::file_bytes)
      throw InputError(named_at,
                       fmt::format("'{}' is larger than the limit of {}", name, to_text(Bytes{limits::file_bytes})));
  }
  if (!file || std::ferror(file) != 0)
    throw InputError(named_at, fmt::format("cannot read '{}': {}", name, std::generic_category().message(errno)));
  return bytes;
}

}  // namespace

bool is_utf8(std::string_view text) { return valid_utf8_bytes(text) == text.size(); }

std::shared_ptr<const Source> make_source(std::string name, std::string bytes, std::string folder) {
  if (bytes.starts_with("PK\x03\x04") || bytes.starts_with("\x1F\x8B"))
    throw InputError(fmt::format("'{}' is a workbook or a compressed file; save it as text, or unpack it", name));
  const char* const wide = wide_encoding(bytes);
  Converted decoded = wide ? convert(bytes, wide, "UTF-8") : Converted{.valid_bytes = valid_utf8_bytes(bytes)};
  const bool whole = decoded.valid_bytes == bytes.size();
  if (!wide) {
    bytes.resize(decoded.valid_bytes);
    decoded.text = std::move(bytes);
  }
  tidy(decoded.text);
  drop_fence(decoded.text);
  auto source = std::make_shared<const Source>(Source{std::move(name), std::move(decoded.text), std::move(folder)});
  const std::string& text = source->text;
  const auto control = std::ranges::find_if(text, [](unsigned char c) { return c < ' ' && c != '\n' && c != '\t'; });
  if (control != text.end())
    throw InputError({source, static_cast<std::size_t>(control - text.begin())},
                     "this is a control character; the input must be text");
  if (!whole)
    throw InputError({source, text.size()},
                     fmt::format("the bytes here are not {} text; save the file as UTF-8", wide ? wide : "UTF-8"));
  return source;
}

std::shared_ptr<const Source> read_file(const std::string& path, const Location& named_at) {
  const auto close = [](std::FILE* open) { std::fclose(open); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rb"));
  std::string bytes = read_all(file.get(), path, named_at);
  return make_source(path, std::move(bytes), std::filesystem::path(path).parent_path());
}

std::shared_ptr<const Source> read_standard_input() { return make_source("<stdin>", read_all(stdin, "<stdin>", {})); }

}  // namespace streamsim
