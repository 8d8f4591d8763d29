#include "server/io/mapped_text.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <string_view>

#include "core/document/document.h"
#include "server/io/descriptor.h"
#include "server/io/files.h"

namespace graphdef {
namespace {

constexpr size_t kSmallestMapped = 1 << 20;

void OnMappedFileCutShort(int /*signal*/) {
  constexpr std::string_view kMessage =
      "graphdef-ls: a file changed while it was being read; run the command again\n";
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, kMessage.data(), kMessage.size());
  _exit(2);
}

class MappedText final : public SourceText {
 public:
  MappedText(char* data, size_t size) : SourceText(""), data_(data), size_(size) {}
  ~MappedText() override { munmap(data_, size_); }

  std::string_view view() const override { return {data_, size_}; }
  bool is_mapped() const override { return true; }

  void PageOut(std::string_view part) const override {
    static const size_t page = sysconf(_SC_PAGESIZE);
    const size_t begin = (part.data() - data_) / page * page;
    const size_t end = (part.data() + part.size() - data_) / page * page;
    madvise(data_ + begin, end - begin, MADV_DONTNEED);
  }

 private:
  char* data_;
  size_t size_;
};

}  // namespace

std::shared_ptr<const SourceText> MapText(const std::string& path) {
  // Opening a named pipe would take its writer away from the read that follows.
  if (StampOf(path).size < kSmallestMapped) return nullptr;
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  const size_t size = StampOf(file).size;
  if (size > kMaxDocumentSize) return nullptr;
  void* data = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (data == MAP_FAILED) return nullptr;
  std::signal(SIGBUS, OnMappedFileCutShort);
  return std::make_shared<MappedText>(static_cast<char*>(data), size);
}

}  // namespace graphdef
