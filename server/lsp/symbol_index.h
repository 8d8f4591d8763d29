// The names of the nodes and functions in the graph files on disk, for workspace symbols.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/features/outline.h"
#include "server/config/configurator.h"
#include "server/io/files.h"

namespace graphdef {

// Files are read when a search needs them, and only their names are kept.
class SymbolIndex {
 public:
  struct Limits {
    size_t folder_entries = 100'000;    // visited by one update
    size_t file_text = 50U << 20;       // bytes; a binary file counts as its text with handles
    size_t text_of_update = 64U << 20;  // bytes; the next update reads the remaining files
    size_t memory = 64U << 20;          // bytes that the names of all files take
  };

  struct Symbol {
    std::string name;
    Position start;  // of the name
    Position end;
    OutlineKind kind = OutlineKind::kNode;
    int32_t function = -1;  // the index in File::symbols of the function around a node
  };

  struct File {
    FileStamp stamp;
    bool is_binary = false;
    bool is_skipped = false;  // It is too large, or cannot be read.
    std::vector<Symbol> symbols;
    size_t memory = 0;
  };

  // It is valid until the next update.
  struct Match {
    const std::string* path = nullptr;
    const File* file = nullptr;
    const Symbol* symbol = nullptr;
  };

  SymbolIndex(ColumnUnit unit, Limits limits) : unit_(unit), limits_(limits) {}

  // Reads the new and changed graphs under `folders`, smallest first, and forgets all others. The
  // paths in `open` are left out. If it throws Interrupted, the files read so far are kept.
  void Update(const std::vector<std::string>& folders, const std::set<std::string>& open,
              const Interrupt& interrupt);

  // Returns the best matches first.
  std::vector<Match> Find(std::string_view query, size_t limit) const;

  // Says what the last update left out for good, or returns "" if it left out nothing.
  std::string Omissions() const;

 private:
  // Fills `file`, and returns how many bytes of text that took.
  size_t Read(const std::string& path, File& file, const Interrupt& interrupt) const;

  ColumnUnit unit_;
  Limits limits_;
  Configurator configurator_;
  std::map<std::string, File> files_;
  bool saw_every_folder_ = true;
};

}  // namespace graphdef
