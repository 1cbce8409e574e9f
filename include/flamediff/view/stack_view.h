#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "flamediff/analysis/causes.h"
#include "flamediff/view/source_url.h"

namespace flamediff {

struct ViewOptions {
  bool common_only = false;
  bool self_only = false;               ///< Colour a frame by the change in its self cost.
  std::optional<double> elide_percent;  ///< Hide subtrees in which nothing changed this much.
  SourceUrl source_url;
  /// What to call the sides, such as two commits. If empty, they are named by their files.
  std::string before_label;
  std::string after_label;
  std::vector<std::string> notes;  ///< Sentences that every output adds to its own notes.
};

/// A stack's relation to the change.
struct StackMark {
  Verdict cause : 2;           ///< The verdict of the cause that it belongs to, if any.
  bool has_changed : 1;        ///< Beyond noise, and by enough not to be elided.
  bool is_representative : 1;  ///< It is a cause's representative stack.
};

/// The stacks as they are displayed, which is all that layout and folded rows need.
struct StackView {
  explicit StackView(std::shared_ptr<const IndexedProfile> profile)
      : stacks(*profile),
        amounts(stacks.amounts),
        total(sum_amounts(amounts)),
        owner_(std::move(profile)) {}

  [[nodiscard]] const Unit& get_unit() const { return stacks.profile.unit; }
  [[nodiscard]] const Frame& frame(FrameId id) const { return stacks.frame(id); }

  /// Displays `replacement` in place of the recorded amounts. `total` stays as it is.
  void replace_amounts(FlatArray<ValuePair> replacement) {
    replaced_amounts_ = std::move(replacement);
    amounts = replaced_amounts_;
  }

  const IndexedProfile& stacks;        // NOLINT(*-avoid-const-or-ref-data-members)
  std::span<const ValuePair> amounts;  ///< By StackId, after `-n` and `--common`.
  ValuePair total;                     ///< Of all stacks, also those that `--common` hides.
  ViewOptions options;
  bool is_exact = false;
  /// Frames are coloured by their raw change, since there is no noise or no cause to colour by.
  bool shows_plain_change = false;
  std::vector<Cause> causes;   ///< Largest first.
  FlatArray<StackMark> marks;  ///< By StackId.

 private:
  std::shared_ptr<const IndexedProfile> owner_;
  FlatArray<ValuePair> replaced_amounts_;
};

}  // namespace flamediff
