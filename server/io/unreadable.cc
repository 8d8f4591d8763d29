#include "server/io/unreadable.h"

#include <string>

#include "core/support/input_error.h"

namespace graphdef {
namespace {

struct Signature {
  std::string_view start;
  const char* cause;
};

constexpr const char* kUtf16 =
    "it is UTF-16, as PowerShell's `>` writes, and protobuf reads only UTF-8; save it as UTF-8";

constexpr Signature kPointers[] = {
    {"version https://git-lfs.",
     "it is a Git LFS pointer, not the file itself; fetch that with `git lfs pull`"},
    {"/annex/objects/",
     "it is a git-annex pointer, not the file itself; fetch that with `git annex get`"},
};

constexpr Signature kSignatures[] = {
    {"\xff\xfe", kUtf16},
    {"\xfe\xff", kUtf16},
    {"\x1f\x8b", "it is compressed with gzip; unpack it first"},
    {"PK\x03\x04", "it is a zip archive; unpack it first"},
};

// Detects UTF-16 whose byte order mark is missing, or was replaced by an editor that decoded the
// file as UTF-8.
bool AlternatesWithNul(std::string_view start) {
  constexpr size_t kLongestReplacedMark = 6;
  if (start.size() < kSignatureSize) return false;
  const size_t first = kLongestReplacedMark + (start[kLongestReplacedMark] == '\0');
  for (size_t at = first; at + 1 < kSignatureSize; at += 2) {
    if (start[at] == '\0' || start[at + 1] != '\0') return false;
  }
  return true;
}

}  // namespace

std::string_view WhyPointer(std::string_view start) {
  for (const Signature& pointer : kPointers) {
    if (start.starts_with(pointer.start)) return pointer.cause;
  }
  return "";
}

std::string_view WhyUnreadable(std::string_view start) {
  if (const std::string_view cause = WhyPointer(start); !cause.empty()) return cause;
  for (const Signature& signature : kSignatures) {
    if (start.starts_with(signature.start)) return signature.cause;
  }
  return AlternatesWithNul(start) ? kUtf16 : "";
}

void RefuseUnreadable(std::string_view bytes) {
  const std::string_view cause = WhyUnreadable(bytes);
  if (!cause.empty()) throw InputError(std::string(cause));
}

}  // namespace graphdef
