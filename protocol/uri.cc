#include "protocol/uri.h"

#include <fmt/core.h>

#include <cctype>
#include <charconv>

namespace graphdef {

std::optional<std::string> PathOfUri(std::string_view uri) {
  if (!uri.starts_with("file:")) return std::nullopt;
  uri.remove_prefix(5);
  if (uri.starts_with("//localhost/")) {
    uri.remove_prefix(11);
  } else if (uri.starts_with("//")) {
    uri.remove_prefix(2);
  }
  if (!uri.starts_with('/')) return std::nullopt;

  std::string path;
  for (size_t i = 0; i < uri.size(); ++i) {
    unsigned char byte = uri[i];
    if (byte == '%' && i + 2 < uri.size()) {
      const char* digits = &uri[i + 1];
      unsigned char decoded = 0;
      if (std::from_chars(digits, digits + 2, decoded, 16).ptr == digits + 2) {
        byte = decoded;
        i += 2;
      }
    }
    path += static_cast<char>(byte);
  }
  return path;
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
