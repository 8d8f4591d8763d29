// Publishes a document's diagnostics: per-node findings at once, and those of the whole-graph
// passes later.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <unordered_map>

#include "core/rules/finding.h"
#include "server/lsp/feature.h"

namespace graphdef {

// The most diagnostics published for one document. VS Code underlines no more than this.
inline constexpr size_t kMaxDiagnostics = 500;
// For a document up to this size, the whole-graph passes are fast enough to run before the first
// diagnostics are published.
inline constexpr size_t kSmallDocumentSize = size_t{256} << 10;

Json ToDiagnostic(const Finding& finding, const OpenDocument& document,
                  const ClientCapabilities& client);

void ClearDiagnostics(Session& session, std::string_view uri);

// Tracks which stages of one document's diagnostics have been published to the client.
class Publisher {
 public:
  // Starts over from the first stage. Call it when the text or the options change.
  void Restart() { next_ = Step::kFirst; }

  bool owes_first() const { return next_ == Step::kFirst; }
  bool is_done() const { return next_ == Step::kNone; }

  // Runs the next stage of analysis and publishes its diagnostics. `interrupt` can stop any stage
  // but the first.
  void Advance(Session& session, OpenDocument& document, const Interrupt& interrupt);

 private:
  enum class Step : uint8_t { kFirst, kLaterStage, kNone };

  void Publish(Session& session, OpenDocument& document);
  std::string SerializeDiagnostics(OpenDocument& document, const ClientCapabilities& client);
  void AppendNotes(const Finding& finding, const OpenDocument& document, std::string_view uri_json,
                   const ClientCapabilities& client, std::string& out);
  const std::string& WordingOf(const Finding& finding, const OpenDocument& document,
                               const ClientCapabilities& client);

  Step next_ = Step::kFirst;
  std::string published_;
  // The JSON text of recent diagnostics and notes, without their ranges. An edit moves most
  // diagnostics and changes few, and serializing hundreds of them would take longer than the edit's
  // checks.
  std::unordered_map<std::string, std::string> wordings_;
};

}  // namespace graphdef
