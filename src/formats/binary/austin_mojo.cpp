#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "flamediff/base/scan.h"
#include "flamediff/formats/austin_metric.h"
#include "flamediff/formats/binary/byte_reader.h"
#include "flamediff/formats/input_format.h"

namespace flamediff {
namespace {

constexpr std::string_view kMojoMagic = "MOJ";
constexpr std::int64_t kLatestMojoVersion = 4;
constexpr std::size_t kMaxMojoEventBytes = std::size_t{64} << 10;

enum class MojoEvent : std::uint8_t {
  kMetadata = 1,
  kSampleStart,
  kFrameDefinition,
  kInvalidFrame,
  kFrameReference,
  kKernelFrame,
  kGarbageCollection,
  kIdle,
  kTime,
  kMemory,
  kStringDefinition,
  kStringReference,
  kStackRepeat,
  kTaskStack,
  kTaskWaiter,
  kTaskRunning,
};

/// The first byte has a continuation bit, a sign bit and six value bits; later bytes have seven.
std::int64_t read_mojo_integer(ByteReader& reader) {
  const std::uint8_t first_byte = reader.read_byte();
  std::uint64_t magnitude = first_byte & 0x3FU;
  std::uint8_t byte = first_byte;
  for (int shift = 6; byte >= 0x80; shift += 7) {
    if (shift >= 64)
      throw reader.make_error("the MOJO file is corrupt: an integer exceeds 64 bits");
    byte = reader.read_byte();
    magnitude |= std::uint64_t{byte & 0x7FU} << shift;
  }
  return static_cast<std::int64_t>((first_byte & 0x40) != 0 ? 0 - magnitude : magnitude);
}

struct MojoFrame {
  FrameId id;
  bool is_python;
};

struct MojoThread {
  NodeId root = kRoot;
  /// The previous sample's stack up to its innermost Python frame, for kStackRepeat.
  NodeId python_node = kRoot;
};

/// Keys are scoped to a process, and a later definition replaces an earlier one.
struct MojoProcess {
  std::unordered_map<std::int64_t, std::string> strings{{1, "<unknown>"}};
  std::unordered_map<std::int64_t, MojoFrame> frames;
  std::unordered_map<std::string, MojoThread> threads;
  /// The coroutine frames of each asyncio task. They are written only when they change.
  std::unordered_map<std::int64_t, std::vector<FrameId>> task_stacks;
};

struct MojoSample {
  std::optional<double> time;
  std::optional<double> memory;
  std::optional<std::int64_t> running_task_id;
  std::vector<FrameId>* task_stack = nullptr;  ///< Receives the next `task_frame_count` frames.
  std::int64_t task_frame_count = 0;
  bool repeats_stack = false;
  bool is_idle = false;
  bool is_collecting_garbage = false;
};

class MojoParser {
 public:
  MojoParser(Input& input, const ReadOptions& options, ProfileBuilder& builder)
      : input_(input), options_(options), builder_(builder) {}

  void parse_stream() {
    parse_header();
    for (std::string_view bytes; !(bytes = input_.peek(kMaxMojoEventBytes)).empty();) {
      ByteReader reader(input_, bytes.substr(0, kMaxMojoEventBytes));
      parse_event(reader);
      input_.consume(reader.get_position());
    }
    if (thread_ != nullptr && !sample_.time && !sample_.memory && !has_duration_) {
      throw input_.make_offset_error(input_.get_offset(),
                                     "the MOJO file is cut off inside a sample");
    }
    finish_sample();
    if (!has_duration_) {
      builder_.mark_incomplete(
          input_
              .make_offset_error(input_.get_offset(),
                                 "Austin's final metadata is missing, so the file "
                                 "may be cut off")
              .what());
    }
  }

 private:
  void parse_header() {
    ByteReader reader(input_, input_.peek(kMaxMojoEventBytes));
    if (reader.read_bytes(kMojoMagic.size()) != kMojoMagic) {
      throw input_.make_offset_error(0, "expected the MOJO signature MOJ");
    }
    version_ = read_mojo_integer(reader);
    if (version_ < 1 || version_ > kLatestMojoVersion) {
      throw Error(
          "{0}: MOJO version {1} is not supported; convert it with: mojo2austin {0} "
          "out.austin",
          input_.get_name(), version_);
    }
    input_.consume(reader.get_position());
  }

  void parse_event(ByteReader& reader) {
    const auto skip_integers = [&](int count) {
      for (; count > 0; --count) read_mojo_integer(reader);
    };
    switch (const std::uint8_t type = reader.read_byte(); static_cast<MojoEvent>(type)) {
      case MojoEvent::kMetadata:
        return parse_metadata(reader);
      case MojoEvent::kSampleStart:
        finish_sample();
        return start_sample(reader);
      case MojoEvent::kFrameDefinition:
        define_frame(reader);
        return skip_integers(version_ >= 2 ? 3 : 0);  // End line, column, end column.
      case MojoEvent::kInvalidFrame:
        return append_frame({builder_.intern_frame(":INVALID:"), false});
      case MojoEvent::kFrameReference:
        return append_frame(read_reference(reader, process_->frames, "frame"));
      case MojoEvent::kKernelFrame:
        text_.assign(reader.read_null_terminated()).append("_[k]");
        return append_frame({builder_.intern_frame(text_), false});
      case MojoEvent::kGarbageCollection:
        sample_.is_collecting_garbage = true;
        return;
      case MojoEvent::kIdle:
        sample_.is_idle = true;
        return;
      case MojoEvent::kTime:
        sample_.time = static_cast<double>(read_mojo_integer(reader));
        return;
      case MojoEvent::kMemory:
        sample_.memory = static_cast<double>(read_mojo_integer(reader));
        return;
      case MojoEvent::kStringDefinition: {
        const std::int64_t key = read_mojo_integer(reader);
        process_->strings[key] = reader.read_null_terminated();
        return;
      }
      case MojoEvent::kStackRepeat:
        sample_.repeats_stack = true;
        return;
      case MojoEvent::kTaskStack:
        sample_.task_stack = &process_->task_stacks[read_mojo_integer(reader)];
        sample_.task_stack->clear();
        skip_integers(1);  // The task's name.
        sample_.task_frame_count = read_mojo_integer(reader);
        return;
      case MojoEvent::kTaskWaiter:
        return skip_integers(2);
      case MojoEvent::kStringReference:
        return skip_integers(1);
      case MojoEvent::kTaskRunning:
        sample_.running_task_id = read_mojo_integer(reader);
        return;
      default:
        throw reader.seek_to(0).make_error(
            fmt::format("the MOJO file is corrupt: unknown event type {}", type));
    }
  }

  void parse_metadata(ByteReader& reader) {
    const std::string_view key = reader.read_null_terminated();
    const std::string_view value = reader.read_null_terminated();
    if (key == "mode") mode_ = value;
    if (key == "duration") has_duration_ = true;
  }

  template <typename Map>
  static const Map::mapped_type& read_reference(ByteReader& reader, const Map& map,
                                                std::string_view kind) {
    const std::int64_t key = read_mojo_integer(reader);
    if (const auto entry = map.find(key); entry != map.end()) return entry->second;
    throw reader.make_error(fmt::format("the MOJO file is corrupt: {} {} is undefined", kind, key));
  }

  /// Frames have the same text as in Austin's text format, so that the two compare.
  void define_frame(ByteReader& reader) {
    const std::int64_t key = read_mojo_integer(reader);
    const std::string& file = read_reference(reader, process_->strings, "string");
    const std::string& function = read_reference(reader, process_->strings, "string");
    const std::string text = fmt::format("{}:{}:{}", file, function, read_mojo_integer(reader));
    const bool is_python = file.ends_with(".py") || (file.starts_with('<') && file.ends_with('>'));
    process_->frames[key] = {builder_.intern_frame(text), is_python};
  }

  void start_sample(ByteReader& reader) {
    Profile& profile = builder_.get_profile();
    if (profile.metric.empty()) select_austin_metric(mode_, input_, options_, profile);
    const std::int64_t process_id = read_mojo_integer(reader);
    const std::int64_t interpreter_id = version_ >= 3 ? read_mojo_integer(reader) : 0;
    text_ = reader.read_null_terminated();
    process_ = &processes_[process_id];
    thread_ = &process_->threads[text_];
    if (thread_->root != kRoot) return;
    // Version 4 alternates between a thread's id and its name, so neither is a stable identity.
    const std::string thread_text = fmt::format("T{}:{}", interpreter_id, text_);
    Frame thread_frame{thread_text, ""};
    thread_frame.role = Role::kThread;
    const NodeId process_node =
        builder_.insert_node(kRoot, builder_.intern_frame(fmt::format("P{}", process_id)));
    thread_->root = builder_.insert_node(process_node, builder_.intern_frame(thread_frame));
    thread_->python_node = thread_->root;
  }

  void append_frame(MojoFrame frame) {
    if (sample_.task_frame_count > 0) {
      --sample_.task_frame_count;
      sample_.task_stack->push_back(frame.id);
      check_stack_depth(sample_.task_stack->size());
    } else {
      frames_.push_back(frame);
      check_stack_depth(frames_.size());
    }
  }

  void finish_sample() {
    if (thread_ != nullptr) {
      if (!sample_.repeats_stack) thread_->python_node = thread_->root;
      NodeId node = thread_->python_node;
      for (const MojoFrame& frame : frames_) {
        node = builder_.insert_node(node, frame.id);
        if (frame.is_python) thread_->python_node = node;
      }
      // Austin moves the running task's frames from the thread's stack to the task's.
      if (sample_.running_task_id) {
        for (const FrameId frame : process_->task_stacks[*sample_.running_task_id]) {
          node = builder_.insert_node(node, frame);
        }
      }
      if (sample_.is_collecting_garbage) {
        node = builder_.insert_node(node, builder_.intern_frame(":GC:"));
      }
      const std::string_view metric = builder_.get_profile().metric;
      const double value = (metric == "memory" ? sample_.memory : sample_.time).value_or(0);
      if (value > 0 && !(metric == "cpu" && sample_.is_idle)) builder_.add_sample(node, {value, 1});
    }
    sample_ = {};
    frames_.clear();
  }

  Input& input_;
  const ReadOptions& options_;
  ProfileBuilder& builder_;
  std::int64_t version_ = 0;
  std::string mode_;
  bool has_duration_ = false;
  std::unordered_map<std::int64_t, MojoProcess> processes_;
  MojoProcess* process_ = &processes_[0];
  MojoThread* thread_ = nullptr;  ///< Null before the first sample.
  MojoSample sample_;
  std::vector<MojoFrame> frames_;  ///< Of `sample_`, root first.
  std::string text_;
};

}  // namespace

DetectionScore score_austin_mojo_header(const InputHeader& header) {
  std::string_view bytes = header.bytes;
  // The version is a control character, so a folded stack that starts with MOJ does not match.
  const bool has_magic =
      take_prefix(bytes, kMojoMagic) && !bytes.empty() && bytes[0] > 0 && bytes[0] < '\t';
  return has_magic ? DetectionScore::kMagicNumber : DetectionScore::kNone;
}

void parse_austin_mojo(Input& input, const ReadOptions& options, ProfileBuilder& builder) {
  MojoParser(input, options, builder).parse_stream();
}

}  // namespace flamediff
