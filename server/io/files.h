// Reading and writing whole files. All of it throws InputError, with the path in the message.
#pragma once

#include <string>
#include <string_view>

namespace graphdef {

// For messages: on one line, and without control characters.
std::string PrintablePath(std::string_view path);

// "-" is stdin. Refuses more than kMaxDocumentSize bytes.
std::string ReadFile(const std::string& path);

// Replaces the file in one step, keeping its permissions and any symlink to it. "-" is stdout.
void WriteFile(const std::string& path, std::string_view bytes);

}  // namespace graphdef
