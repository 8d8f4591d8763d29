#include "core/text/quote.h"

#include "core/text/bytes.h"
#include "core/text/encoding.h"

namespace graphdef {
namespace {

void AppendEscape(std::string& out, unsigned char byte) {
  out += '\\';
  if (byte == '\n' || byte == '\r' || byte == '\t') {
    out += byte == '\n' ? 'n' : byte == '\r' ? 'r' : 't';
    return;
  }
  for (const int shift : {6, 3, 0}) out += static_cast<char>('0' + ((byte >> shift) & 7));
}

bool IsPrintableAscii(char c) { return c >= ' ' && c <= '~'; }

size_t PrintableRun(std::string_view text) {
  size_t at = 0;
  for (; text.size() - at >= kLanes; at += kLanes) {
    const Bytes bytes = LoadBytes(text.data() + at);
    if (SignBits((bytes < ' ') | (bytes > '~')) != 0) break;
  }
  while (at < text.size() && IsPrintableAscii(text[at])) ++at;
  return at;
}

// Returns whether `character` is a C1 control, a line or paragraph separator, or a bidirectional
// formatting character.
bool IsControl(std::string_view character) {
  return (character >= "\xC2\x80" && character <= "\xC2\x9F") ||
         (character >= "\xE2\x80\xA8" && character <= "\xE2\x80\xAE") ||
         (character >= "\xE2\x81\xA6" && character <= "\xE2\x81\xA9");
}

void AppendPrintable(std::string& out, std::string_view text) {
  while (!text.empty()) {
    size_t length = PrintableRun(text);
    if (length == 0) {
      length = CharacterLength(text);
      if (length < 2 || IsControl(text.substr(0, length))) length = 0;
    }
    if (length == 0) {
      AppendEscape(out, text[0]);
      length = 1;
    } else {
      out.append(text.substr(0, length));
    }
    text.remove_prefix(length);
  }
}

size_t CharacterStart(std::string_view text, size_t at) {
  for (int step = 0; step < 3 && at > 0 && at < text.size() && (text[at] & 0xC0) == 0x80; ++step) {
    --at;
  }
  return at;
}

// Escapes text that GitHub Actions would run as a workflow command: `##[name]` anywhere in a log,
// and `::name::` with only Unicode white space before it on the line.
void EscapeLogCommands(std::string& text) {
  for (size_t at = 0; (at = text.find("##[", at)) != std::string::npos;) {
    text.replace(at + 2, 1, "\\133");
  }
  size_t first = 0;
  while (first < text.size() && (text[first] == ' ' || !IsPrintableAscii(text[first]))) ++first;
  if (std::string_view(text).substr(first).starts_with("::")) text.replace(first, 1, "\\072");
}

}  // namespace

std::string Printable(std::string_view text, size_t limit) {
  std::string out;
  if (text.size() > limit) {
    AppendPrintable(out, text.substr(0, CharacterStart(text, limit / 2)));
    out += "...";
    text.remove_prefix(CharacterStart(text, text.size() - limit / 2));
  }
  AppendPrintable(out, text);
  EscapeLogCommands(out);
  return out;
}

std::string Quoted(std::string_view text) { return '"' + Printable(text) + '"'; }

std::string StringLiteral(std::string_view bytes) {
  std::string out = "\"";
  for (const char c : bytes) {
    if (c == '"' || c == '\'' || c == '\\') out += '\\';
    if (IsPrintableAscii(c)) {
      out += c;
    } else {
      AppendEscape(out, c);
    }
  }
  out += '"';
  return out;
}

std::string Counted(long long count, std::string_view noun) {
  return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

std::string Joined(const std::vector<std::string>& items, std::string_view separator,
                   size_t limit) {
  std::string out;
  for (size_t i = 0; i < items.size() && i < limit; ++i) {
    if (i > 0) out += separator;
    out += items[i];
  }
  if (items.size() > limit) out += " and " + std::to_string(items.size() - limit) + " more";
  return out;
}

}  // namespace graphdef
