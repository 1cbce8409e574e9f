#include "flamediff/compat/row_tree.h"

#include <algorithm>
#include <limits>
#include <vector>

namespace flamediff {
namespace {

struct PendingNode : RowNode {
  std::uint32_t first_row = 0;
  std::uint32_t end_row = 0;
  /// The size of the prefix that all rows from `first_row` to `end_row` share.
  std::uint32_t common_size = 0;
  /// Its self row precedes `first_row`, as `a` does in `a`, `a.x`, `a;b`.
  bool has_detached_self = false;
  bool is_entered = false;
};

class RowTreeWalker {
 public:
  explicit RowTreeWalker(const RowList& list) : list_(list) {}

  void walk(const std::function<bool(const RowNode&)>& enter_node,
            const std::function<void(const RowNode&)>& leave_node) {
    push_root();
    while (!nodes_.empty()) {
      PendingNode& node = nodes_.back();
      if (std::exchange(node.is_entered, true)) {
        leave_node(node);
      } else if (enter_node(node)) {
        push_children(PendingNode(node));
        continue;
      }
      nodes_.pop_back();
    }
  }

 private:
  void push_root() {
    PendingNode& root = nodes_.emplace_back();
    root.end_row = static_cast<std::uint32_t>(list_.rows.size());
    root.total = list_.compute_total();
    for (std::uint32_t index = 0; index < root.end_row; ++index) {
      if (list_.rows[index].size != 0) continue;
      root.self += list_.rows[index].values;
      root.self_row = index;
    }
  }

  /// A child of `parent` whose first row is `row_index`, with no values yet.
  [[nodiscard]] PendingNode make_child(const PendingNode& parent, std::uint32_t row_index) const {
    PendingNode child;
    child.depth = parent.depth + 1;
    child.name_offset = parent.depth == 0 ? 0 : get_name_end(parent) + 1;
    const std::string_view text = list_.rows[row_index].get_text_from(child.name_offset);
    child.name = text.substr(0, text.find(';'));
    child.first_row = row_index;
    return child;
  }

  static std::uint32_t get_name_end(const RowNode& node) {
    return node.name_offset + static_cast<std::uint32_t>(node.name.size());
  }

  /// Extends `node` over the rows before `limit` that pass through it, and sums them.
  void collect_rows(PendingNode& node, std::uint32_t limit) const {
    const std::uint32_t name_end = get_name_end(node);
    const StackRow* const rows = list_.rows.begin();
    std::uint32_t index = node.first_row;
    std::uint32_t common_size = rows[index].size;
    ValuePair total;
    while (true) {
      total += rows[index].values;
      if (rows[index].size == name_end) {
        node.self += rows[index].values;
        node.self_row = index;
      }
      if (++index == limit) break;
      const StackRow& next = rows[index];
      const bool ends_name = next.next_byte == ';' || next.next_byte == StackRow::kEndOfText;
      if (next.common_size < name_end + (ends_name ? 0 : 1) || next.size == 0) break;
      common_size = std::min(common_size, next.common_size);
    }
    node.end_row = index;
    node.common_size = common_size;
    node.total = total;
  }

  /// Joins `child` to an earlier sibling that is its self row, and returns whether there was one.
  bool join_detached_self(const PendingNode& child) {
    while (!leaf_indices_.empty() && !child.name.starts_with(nodes_[leaf_indices_.back()].name))
      leaf_indices_.pop_back();
    if (leaf_indices_.empty() || nodes_[leaf_indices_.back()].name != child.name) return false;
    PendingNode& leaf = nodes_[leaf_indices_.back()];
    leaf.has_detached_self = true;
    leaf.first_row = child.first_row;
    leaf.end_row = child.end_row;
    leaf.common_size = child.common_size;
    leaf.total += child.total;
    return true;
  }

  /// Most frames have one callee with the same rows, which need no scan.
  bool push_only_child(const PendingNode& parent) {
    if (parent.self_row || parent.common_size <= get_name_end(parent)) return false;
    PendingNode child = make_child(parent, parent.first_row);
    if (get_name_end(child) >= parent.common_size) return false;
    child.end_row = parent.end_row;
    child.common_size = parent.common_size;
    child.total = parent.total;
    child.offset = parent.offset;
    nodes_.push_back(child);
    return true;
  }

  void push_children(const PendingNode& parent) {
    if (push_only_child(parent)) return;
    const auto first_child = std::ssize(nodes_);
    leaf_indices_.clear();
    // At first, `offset` holds the parent's self value that directly precedes the child.
    double gap = parent.has_detached_self ? parent.self.after : 0;
    for (std::uint32_t index = parent.first_row; index < parent.end_row;) {
      if (list_.rows[index].size == get_name_end(parent)) {
        gap += list_.rows[index++].values.after;
        continue;
      }
      PendingNode child = make_child(parent, index);
      collect_rows(child, parent.end_row);
      index = child.end_row;
      child.offset = std::exchange(gap, 0);
      if (list_.order == RowOrder::kBytewise) {
        if (join_detached_self(child)) continue;
        if (child.self_row == index - 1) leaf_indices_.push_back(nodes_.size());
      }
      nodes_.push_back(child);
    }
    double offset = parent.offset;
    for (auto child = nodes_.begin() + first_child; child != nodes_.end(); ++child) {
      child->offset += offset;
      offset = child->offset + child->total.after;
    }
    std::reverse(nodes_.begin() + first_child, nodes_.end());
  }

  const RowList& list_;
  std::vector<PendingNode> nodes_;  ///< The current path, and its siblings yet to be visited.
  /// The siblings without callees so far whose names are prefixes of the last sibling's.
  std::vector<std::size_t> leaf_indices_;
};

}  // namespace

void RowNode::update_path(std::string& path) const {
  path.resize(name_offset);
  if (name_offset > 0) path.back() = ';';
  path += name;
}

void walk_row_tree(const RowList& list, const std::function<bool(const RowNode&)>& enter_node,
                   const std::function<void(const RowNode&)>& leave_node) {
  RowTreeWalker(list).walk(enter_node, leave_node);
}

}  // namespace flamediff
