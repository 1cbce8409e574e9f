#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "flamediff/base/sink.h"

namespace flamediff {

/// Any bytes as XML character data. pugixml does the escaping, if any is needed.
[[nodiscard]] std::string escape_xml(std::string_view bytes);

/// A coordinate, to two decimals at most.
struct Pixels {
  double value;
};

/// Writes the frames of a picture incrementally. There may be hundreds of thousands, all of one
/// shape, and a pugixml node for each would take longer than all the rest of the command.
class FrameWriter {
 public:
  explicit FrameWriter(Sink& sink) : sink_(&sink) {}

  /// `markup` must be XML already: a literal, or from `escape_xml`.
  [[gnu::always_inline]] FrameWriter& operator<<(std::string_view markup) {
    sink_->write(markup);
    return *this;
  }
  FrameWriter& operator<<(Pixels number);

 private:
  Sink* sink_;
};

/// With `decimals` digits after the point, from 0 to 2, rounded as printf does.
[[nodiscard]] std::string format_decimals(double value, int decimals);
[[nodiscard]] std::string format_pixels(double value);

}  // namespace flamediff
