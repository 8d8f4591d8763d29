#include "server/lsp/workspace.h"

#include <fmt/core.h>

#include <new>
#include <nlohmann/json.hpp>

#include "core/analysis/analysis.h"
#include "core/text/quote.h"
#include "protocol/uri.h"
#include "server/io/files.h"
#include "server/io/unreadable.h"
#include "server/lsp/binary_view.h"
#include "server/lsp/target_status.h"

namespace graphdef {
namespace {

// With this many changes in one message, as after a rename, parsing the whole document again is
// faster than applying each change.
constexpr size_t kManyChanges = 1000;

std::string TakeText(Json& holder) {
  StringMember(holder, "text");  // throws unless `text` is a string
  return std::move(holder["text"].get_ref<std::string&>());
}

int64_t VersionOf(const Json& params, int64_t fallback) {
  const Json& version = Member(params, "textDocument.version");
  return version.is_number_integer() ? version.get<int64_t>() : fallback;
}

// Returns `changes` as edits to the current text, or nullopt if they depend on each other. LSP
// applies changes in sequence, but they are independent if they run from the bottom of the file
// upward without touching, which is how editors send them.
std::optional<std::vector<TextEdit>> AsIndependentEdits(const OpenDocument& document,
                                                        const Json& changes) {
  std::vector<TextEdit> edits;
  for (const Json& change : changes) {
    const Json& range = Member(change, "range");
    if (range.is_null()) return std::nullopt;
    const Span span = document.SpanOf(range);
    if (!edits.empty() && span.end >= edits.back().span.begin) return std::nullopt;
    edits.push_back({span, StringMember(change, "text")});
  }
  return edits;
}

// Warns if the file on disk is unreadable, as UTF-16 is. Editors decode UTF-16 silently, so the
// text that they send looks valid.
void WarnOfSavedForm(Session& session, const OpenDocument& document) {
  const std::optional<std::string> path = PathOfUri(document.uri());
  if (!path || !document.why_unreadable().empty()) return;
  const std::string_view cause = WhyUnreadable(PeekAtFile(*path, kSignatureSize));
  if (!cause.empty()) session.ShowMessage(MessageType::kWarning, AboutFile(*path, cause));
}

// Tells the client to ask again for what it draws over the text. It does so by itself only after an
// edit.
void RequestRefresh(Session& session) {
  for (const std::string_view feature : {"inlayHint", "semanticTokens"}) {
    if (session.client().Has(fmt::format("workspace.{}.refreshSupport", feature))) {
      session.Request(fmt::format("workspace/{}/refresh", feature), nullptr, nullptr);
    }
  }
}

std::string_view ReasonOf(const std::exception& error) {
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "out of memory" : error.what();
}

}  // namespace

Workspace::Workspace(Session& session, const Json& params, ColumnUnit unit)
    : session_(session), unit_(unit), config_(session, params) {}

void Workspace::Open(Json& params) {
  const std::string uri = StringMember(params, "textDocument.uri");
  RefreshConfigFiles();
  try {
    Configuration configuration = config_.For(FileUriOf(uri));
    if (MayShowBinaryFile(uri)) {
      configuration.options.binary =
          SourceOfHandles(StringMember(params, "textDocument.text"), uri, session_);
    }
    // The client may hold diagnostics under another spelling of the URI.
    if (const OpenDocument* old = Find(uri); old != nullptr && old->uri() != uri) Forget(uri);
    Entry& entry = entries_[UriKey(uri)] = {.uri = uri,
                                            .excluded = configuration.excluded,
                                            .config_problems = std::move(configuration.problems)};
    Load(entry, TakeText(params["textDocument"]), std::move(configuration.options));
    entry.document->set_version(VersionOf(params, 0));
    NotifyOfTargets(session_, *entry.document);
    ShowConfigProblems();
    if (!entry.excluded) WarnOfSavedForm(session_, *entry.document);
  } catch (const std::exception& error) {
    Abandon(uri, ReasonOf(error));
  }
}

void Workspace::Change(Json& params) {
  const std::string uri = StringMember(params, "textDocument.uri");
  const auto found = entries_.find(UriKey(uri));
  if (found == entries_.end()) return;
  Entry& entry = found->second;
  try {
    const int64_t version = VersionOf(params, entry.document->version() + 1);
    Apply(entry, params["contentChanges"]);
    FollowHandles(entry);
    entry.document->set_version(version);
    entry.publisher.Restart();
  } catch (const std::exception& error) {
    Abandon(uri, ReasonOf(error));
  }
}

void Workspace::Close(const Json& params) { Forget(StringMember(params, "textDocument.uri")); }

void Workspace::LoseChanges(std::string_view body) {
  const auto holds = [&](std::string_view text) { return body.find(text) != body.npos; };
  if (!holds("didChange\"") && !holds("didOpen\"") && !holds("\"contentChanges\"")) return;
  const size_t before = entries_.size();
  for (const OpenDocument* document : documents()) {
    const std::string uri = document->uri();
    if (holds(Serialize(uri))) Abandon(uri, "an edit was unreadable");
  }
  // No URI matched: it may be truncated or escaped differently.
  if (entries_.size() == before) LoseAll();
}

void Workspace::LoseAll() {
  for (const OpenDocument* document : documents()) {
    Abandon(std::string(document->uri()), "a message from the editor was lost");
  }
}

void Workspace::ApplyEditorSettings() {
  if (config_.settings().Update()) Reconfigure();
}

void Workspace::RefreshConfigFiles() {
  if (config_.Refresh()) Reconfigure();
  for (auto& [key, entry] : entries_) {
    if (entry.document->CheckForByteOrderMark()) entry.publisher.Restart();
  }
}

OpenDocument* Workspace::Find(std::string_view uri) {
  const auto found = entries_.find(UriKey(uri));
  return found != entries_.end() ? found->second.document.get() : nullptr;
}

std::vector<OpenDocument*> Workspace::documents() {
  std::vector<OpenDocument*> documents;
  documents.reserve(entries_.size());
  for (auto& [key, entry] : entries_) documents.push_back(entry.document.get());
  return documents;
}

void Workspace::PublishFirst() {
  for (auto& [key, entry] : entries_) {
    if (!entry.excluded && entry.publisher.owes_first()) Advance(entry, {});
  }
}

bool Workspace::PublishMore(const Interrupt& interrupt) {
  for (auto& [key, entry] : entries_) {
    if (entry.excluded || entry.publisher.is_done()) continue;
    Advance(entry, interrupt);
    return true;
  }
  return false;
}

void Workspace::Load(Entry& entry, std::string text, Options options) {
  entry.document.reset();  // free the old document first, so that both are never in memory
  entry.document = std::make_unique<OpenDocument>(
      entry.uri, 0, unit_, std::make_unique<Analysis>(std::move(text), std::move(options)));
  entry.document->CheckForByteOrderMark();
  entry.document->set_roots(config_.settings().folder_paths());
}

void Workspace::Apply(Entry& entry, Json& changes) {
  if (!changes.is_array()) {
    throw RpcError(ErrorCode::kInvalidParams, "`contentChanges` must be an array");
  }
  const auto replace_all = [&](std::string text) {
    Load(entry, std::move(text), entry.document->analysis().options());
  };
  if (changes.size() >= kManyChanges) {
    if (auto edits = AsIndependentEdits(*entry.document, changes)) {
      replace_all(ApplyEdits(entry.document->analysis().document().Text(), std::move(*edits)));
      return;
    }
  }
  for (Json& change : changes) {
    if (const Json& range = Member(change, "range"); range.is_null()) {
      replace_all(TakeText(change));
    } else {
      entry.document->Edit(entry.document->SpanOf(range), StringMember(change, "text"));
    }
  }
}

// Parses the document again if its handles now name another binary file, as they do after a reload.
void Workspace::FollowHandles(Entry& entry) {
  if (!MayShowBinaryFile(entry.document->uri())) return;
  const Analysis& analysis = entry.document->analysis();
  auto source = SourceOfHandles(analysis.document().Text(), entry.document->uri(), session_);
  if (source.get() == analysis.document().binary()) return;
  Options options = analysis.options();
  options.binary = std::move(source);
  entry.document->SetOptions(std::move(options));
}

void Workspace::Forget(const std::string& uri) {
  const auto removed = entries_.extract(UriKey(uri));
  if (!removed) return;
  removed.mapped().document.reset();  // frees memory, which may have run out
  ClearDiagnostics(session_, removed.mapped().uri);
  ShowConfigProblems();
}

// Drops a document and asks the user to reopen it. That is better than answering requests from text
// that differs from the editor's.
void Workspace::Abandon(const std::string& uri, std::string_view reason) {
  Forget(uri);
  session_.ShowMessage(
      MessageType::kError,
      fmt::format("graphdef-ls has stopped tracking {}: {}. Reopen the file to continue.",
                  Printable(uri), Printable(reason)));
}

void Workspace::Reconfigure() {
  for (auto next = entries_.begin(); next != entries_.end();) {
    Entry& entry = (next++)->second;
    try {
      Reconfigure(entry);
    } catch (const std::exception& error) {
      // An analysis that fails to reload has lost its text.
      Abandon(std::string(entry.uri), ReasonOf(error));
    }
  }
  ShowConfigProblems();
  if (!entries_.empty()) RequestRefresh(session_);
}

void Workspace::Reconfigure(Entry& entry) {
  Configuration configuration = config_.For(FileUriOf(entry.uri));
  configuration.options.binary = entry.document->analysis().options().binary;
  if (configuration.excluded && !entry.excluded) ClearDiagnostics(session_, entry.uri);
  entry.excluded = configuration.excluded;
  entry.config_problems = std::move(configuration.problems);
  entry.document->SetOptions(std::move(configuration.options));
  entry.document->set_roots(config_.settings().folder_paths());
  NotifyOfTargets(session_, *entry.document);
  entry.publisher.Restart();
}

void Workspace::ShowConfigProblems() {
  std::vector<ConfigProblem> problems;
  for (const auto& [key, entry] : entries_) {
    problems.insert(problems.end(), entry.config_problems.begin(), entry.config_problems.end());
  }
  config_.ShowProblems(problems);
}

void Workspace::Advance(Entry& entry, const Interrupt& interrupt) {
  try {
    entry.publisher.Advance(session_, *entry.document, interrupt);
  } catch (const std::exception& error) {
    session_.ShowMessage(MessageType::kError,
                         fmt::format("graphdef-ls could not check {}: {}",
                                     Printable(entry.document->uri()), Printable(ReasonOf(error))));
  }
}

}  // namespace graphdef
