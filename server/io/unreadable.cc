#include "server/io/unreadable.h"

#include "core/support/input_error.h"

namespace graphdef {
namespace {

struct Signature {
  std::string_view start;
  const char* cause;
};

constexpr const char* kUtf16 =
    "it is UTF-16, as PowerShell's `>` writes, and protobuf reads only UTF-8; save it as UTF-8";

constexpr Signature kSignatures[] = {
    {"\xff\xfe", kUtf16},
    {"\xfe\xff", kUtf16},
    {"version https://git-lfs.",
     "it is a Git LFS pointer, not the file itself; fetch that with `git lfs pull`"},
    {"\x1f\x8b", "it is compressed with gzip; unpack it first"},
    {"PK\x03\x04", "it is a zip archive; unpack it first"},
};

}  // namespace

void RefuseUnreadable(std::string_view bytes) {
  for (const Signature& signature : kSignatures) {
    if (bytes.starts_with(signature.start)) throw InputError(signature.cause);
  }
}

}  // namespace graphdef
