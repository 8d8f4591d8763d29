// Publishing a document's findings: those on single nodes at once, those of the passes later.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "core/rules/finding.h"
#include "server/lsp/feature.h"

namespace graphdef {

// VS Code underlines no more than this.
inline constexpr size_t kMaxDiagnostics = 500;
// Up to this size, the passes take too little time to be worth a second publication.
inline constexpr size_t kSmallDocumentSize = size_t{256} << 10;

Json ToDiagnostic(const Finding& finding, const OpenDocument& document,
                  const ClientCapabilities& client);

void ClearDiagnostics(Session& session, std::string_view uri);

// How far the client has been told about one document.
class Publisher {
 public:
  // The text or the options have changed.
  void Restart() { next_ = Step::kFirst; }

  bool owes_first() const { return next_ == Step::kFirst; }
  bool is_done() const { return next_ == Step::kNone; }

  // Takes the next step, unless `interrupt` fires; the first step ignores it.
  void Advance(Session& session, OpenDocument& document, const Interrupt& interrupt);

 private:
  enum class Step : uint8_t { kFirst, kStructure, kShapes, kNone };

  void Publish(Session& session, OpenDocument& document);

  Step next_ = Step::kFirst;
  std::string published_;
};

}  // namespace graphdef
