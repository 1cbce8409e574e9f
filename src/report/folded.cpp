#include "flamediff/report/folded.h"

#include <algorithm>
#include <string>
#include <vector>

#include "flamediff/base/scan.h"
#include "flamediff/base/text.h"
#include "flamediff/view/branches.h"

namespace flamediff {
namespace {

/// `a.x` sorts between `a` and `a;b`, so a branch's row and the rows under it are two steps.
struct FoldedStep {
  enum class Kind : std::uint8_t { kRow, kDescent, kRelease };

  Kind kind;
  std::uint32_t branch;     ///< For kRelease, the first branch to release.
  std::uint32_t path_size;  ///< Of the text before the name.
  std::string_view name;
};

bool is_step_later(const FoldedStep& a, const FoldedStep& b) {
  const std::size_t common_size = std::min(a.name.size(), b.name.size());
  if (a.branch == b.branch) return a.kind > b.kind;
  if (const int order = a.name.compare(0, common_size, b.name, 0, common_size); order != 0)
    return order > 0;
  const auto get_next_byte = [&](const FoldedStep& step) {
    const int end = step.kind == FoldedStep::Kind::kDescent ? ';' : -1;
    return step.name.size() > common_size ? int{static_cast<unsigned char>(step.name[common_size])}
                                          : end;
  };
  if (get_next_byte(a) != get_next_byte(b)) return get_next_byte(a) > get_next_byte(b);
  // Two names can have the same text. Their branches must be released in LIFO order.
  return a.kind == FoldedStep::Kind::kRow ? a.branch > b.branch : a.branch < b.branch;
}

class FoldedWriter {
 public:
  FoldedWriter(const StackView& view, bool leaf_first, Sink& sink)
      : view_(view), leaf_first_(leaf_first), branch_source_(view, leaf_first), sink_(sink) {
    for (const Frame& frame : view.stacks.profile.frames) {
      // A name from another format may contain a frame or line separator.
      const bool is_plain =
          all_bytes_match(frame.text, [](char c) { return c != ';' && c != '\n'; });
      texts_.push_back(is_plain ? frame.text
                                : strings_.copy_string(
                                      replace_all(replace_all(frame.text, ";", ":"), "\n", " ")));
    }
  }

  void write_rows() {
    branches_.push_back(branch_source_.get_root());
    write_row(0);
    push_children(0);
    while (!steps_.empty()) {
      const FoldedStep step = steps_.back();
      steps_.pop_back();
      if (step.kind == FoldedStep::Kind::kRelease) {
        branches_.resize(step.branch);
        continue;
      }
      path_.resize(step.path_size);
      path_.append(step.name);
      if (step.kind == FoldedStep::Kind::kRow) {
        write_row(step.branch);
      } else {
        path_ += ';';
        push_children(step.branch);
      }
    }
  }

 private:
  void write_row(std::uint32_t index) {
    const Branch branch = branches_[index];
    const auto first = static_cast<std::uint32_t>(branches_.size());
    branch_source_.append_children(branch, branches_);
    ValuePair values;
    const auto hidden =
        std::ranges::partition(branches_.begin() + first, branches_.end(),
                               [&](const Branch& child) { return !is_hidden(view_, child); });
    for (const Branch& child : hidden) values += child.total.amounts;
    branches_.erase(hidden.begin(), hidden.end());
    children_.resize(branches_.size());
    children_[index] = {first, static_cast<std::uint32_t>(branches_.size())};
    values += branch.self.amounts;
    if (values.sum() <= 0) return;
    const std::size_t path_size = path_.size();
    append_folded_row(path_, {}, values, view_.stacks.has_two_sides());
    sink_.write(path_);
    path_.resize(path_size);
  }

  void push_children(std::uint32_t index) {
    const auto [first, end] = children_[index];
    if (first == end) return;
    if (end - first == 1 && !leaf_first_) {
      append_chain(branches_[first]);
    }
    const auto path_size = static_cast<std::uint32_t>(path_.size());
    steps_.push_back({FoldedStep::Kind::kRelease, first, 0, {}});
    const auto first_step = std::ssize(steps_);
    for (std::uint32_t child = first; child < end; ++child) {
      const std::string_view name = texts_[branches_[child].frame];
      __builtin_prefetch(name.data());
      steps_.push_back({FoldedStep::Kind::kDescent, child, path_size, name});
      steps_.push_back({FoldedStep::Kind::kRow, child, path_size, name});
    }
    if (end - first > 1) std::sort(steps_.begin() + first_step, steps_.end(), is_step_later);
  }

  /// Prefetches all names before copying any, so that their cache misses overlap.
  void append_chain(Branch& branch) {
    chain_.clear();
    branch_source_.skip_chain(branch, [&](FrameId frame) {
      __builtin_prefetch(texts_[frame].data());
      chain_.push_back(texts_[frame]);
    });
    std::size_t offset = path_.size();
    std::size_t size = offset;
    for (const std::string_view name : chain_) size += name.size() + 1;
    path_.resize(size, ';');
    for (const std::string_view name : chain_) offset += name.copy(&path_[offset], name.size()) + 1;
  }

  const StackView& view_;
  bool leaf_first_;
  Branches branch_source_;
  Sink& sink_;
  std::vector<Branch> branches_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> children_;  ///< By branch.
  std::vector<FoldedStep> steps_;
  std::string path_;
  std::vector<std::string_view> texts_;  ///< By frame.
  std::vector<std::string_view> chain_;
  StringArena strings_;
};

}  // namespace

void append_folded_row(std::string& out, std::string_view stack, ValuePair values,
                       bool has_two_sides) {
  out.append(stack) += ' ';
  if (has_two_sides) {
    append_number(out, values.before);
    out += ' ';
  }
  append_number(out, values.after);
  out += '\n';
}

void write_folded(const StackView& view, bool leaf_first, Sink& sink) {
  FoldedWriter(view, leaf_first, sink).write_rows();
}

}  // namespace flamediff
