#include "protocol/uri.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <filesystem>

namespace graphdef {
namespace {

std::string PercentDecoded(std::string_view text) {
  std::string result;
  for (size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = text[i];
    if (byte == '%' && i + 2 < text.size()) {
      const char* digits = &text[i + 1];
      unsigned char decoded = 0;
      if (std::from_chars(digits, digits + 2, decoded, 16).ptr == digits + 2) {
        byte = decoded;
        i += 2;
      }
    }
    result += static_cast<char>(byte);
  }
  return result;
}

std::string Lowercase(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

struct UriParts {
  std::string scheme;  // in lower case
  std::string host;    // in lower case
  std::string path;    // decoded, and followed by any query or fragment

  bool is_local_file() const {
    return scheme == "file" && (host.empty() || host == "localhost") && path.starts_with('/');
  }
};

UriParts SplitUri(std::string_view uri) {
  UriParts parts;
  if (const size_t colon = uri.find(':'); colon != uri.npos) {
    parts.scheme = Lowercase(uri.substr(0, colon));
    uri.remove_prefix(colon + 1);
  }
  if (uri.starts_with("//")) {
    const size_t end = std::min(uri.find('/', 2), uri.size());
    parts.host = Lowercase(PercentDecoded(uri.substr(2, end - 2)));
    uri.remove_prefix(end);
  }
  parts.path = PercentDecoded(uri);
  return parts;
}

}  // namespace

std::optional<std::string> PathOfUri(std::string_view uri) {
  const UriParts parts = SplitUri(uri);
  return parts.is_local_file() ? std::optional(parts.path) : std::nullopt;
}

std::string UriKey(std::string_view uri) {
  UriParts parts = SplitUri(uri);
  if (parts.is_local_file()) parts.host.clear();
  if (parts.scheme == "file") {
    parts.path = std::filesystem::path(parts.path).lexically_normal();
    const bool has_drive = parts.path.size() > 3 && parts.path.compare(2, 2, ":/") == 0;
    if (has_drive) parts.path.replace(1, 1, Lowercase(parts.path.substr(1, 1)));
  }
  return fmt::format("{}://{}/{}", parts.scheme, parts.host, parts.path);
}

std::string UriOfPath(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    if (std::isalnum(byte) != 0 || std::string_view("/-._~").find(c) != std::string_view::npos) {
      uri += c;
    } else {
      uri += fmt::format("%{:02X}", byte);
    }
  }
  return uri;
}

}  // namespace graphdef
