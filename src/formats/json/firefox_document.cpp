#include "flamediff/formats/json/firefox_document.h"

#include <array>
#include <cmath>
#include <utility>

#include "flamediff/base/limits.h"
#include "flamediff/io/json_routes.h"

namespace flamediff {
namespace {

constexpr auto kFirefoxColumns =
    std::to_array<std::pair<const char*, FirefoxColumn FirefoxTables::*>>({
        {"stackTable.frame", &FirefoxTables::stack_frame},
        {"stackTable.prefix", &FirefoxTables::stack_prefix},
        {"stackTable.prefixOffset", &FirefoxTables::stack_prefix_offset},
        {"frameTable.func", &FirefoxTables::frame_function},
        {"frameTable.address", &FirefoxTables::frame_address},
        {"frameTable.line", &FirefoxTables::frame_line},
        {"frameTable.lib", &FirefoxTables::frame_library},
        {"frameTable.flags", &FirefoxTables::frame_flags},
        {"funcTable.name", &FirefoxTables::function_name},
        {"funcTable.resource", &FirefoxTables::function_resource},
        {"funcTable.fileName", &FirefoxTables::function_file},
        {"funcTable.source", &FirefoxTables::function_source},
        {"funcTable.lineNumber", &FirefoxTables::function_line},
        {"funcTable.columnNumber", &FirefoxTables::function_column},
        {"funcTable.flags", &FirefoxTables::function_flags},
        {"resourceTable.name", &FirefoxTables::resource_name},
        {"resourceTable.lib", &FirefoxTables::resource_library},
        {"sources.filename", &FirefoxTables::source_file},
    });

void add_column_route(JsonRoutes& routes, const std::string& path, FirefoxColumn& column) {
  JsonRoute& route = routes.add_route(path + "[]");
  route.on_null = [&column] { column.values.push_back(-1); };
  route.on_number = [&column](double value) {
    if (std::abs(value) > limits::kAmount) throw JsonContentError("a number is too large");
    column.values.push_back(value);
  };
}

void add_table_routes(JsonRoutes& routes, const std::string& prefix, FirefoxTables& tables) {
  for (const auto& [path, column] : kFirefoxColumns) {
    add_column_route(routes, prefix + path, tables.*column);
  }
  routes.add_route(prefix + "stringArray[]").on_string = [&tables](std::string_view text) {
    tables.strings.emplace_back(text);
  };
}

}  // namespace

FirefoxDocument parse_firefox_document(Input& input) {
  FirefoxDocument document;
  JsonRoutes routes;
  routes.add_route("meta.preprocessedProfileVersion").on_number = [&](double version) {
    document.version = version;
  };
  routes.add_route("meta.interval").on_number = [&](double milliseconds) {
    document.interval_milliseconds = milliseconds;
  };
  routes.add_route("meta.symbolicated").on_boolean = [&](bool flag) {
    document.is_symbolicated = flag;
  };
  routes.add_route("meta.sampleUnits.threadCPUDelta").on_string = [&](auto unit) {
    document.cpu_delta_unit = unit;
  };

  FirefoxLibrary library;
  routes.add_route("libs[].name").on_string = [&](auto name) { library.name = name; };
  routes.add_route("libs[].breakpadId").on_string = [&](auto id) { library.breakpad_id = id; };
  routes.add_route("libs[]").on_close = [&] {
    document.libraries.push_back(std::exchange(library, {}));
  };

  FirefoxThread thread;
  add_table_routes(routes, "shared.", document.shared);
  add_table_routes(routes, "threads[].", thread.tables);
  add_column_route(routes, "threads[].samples.stack", thread.sample_stack);
  add_column_route(routes, "threads[].samples.weight", thread.sample_weight);
  add_column_route(routes, "threads[].samples.threadCPUDelta", thread.sample_cpu_delta);
  routes.add_route("threads[].samples.weightType").on_string = [&](auto type) {
    thread.weight_type = type;
  };
  routes.add_route("threads[]").on_close = [&] {
    document.threads.push_back(std::exchange(thread, {}));
  };
  routes.parse(input);
  return document;
}

}  // namespace flamediff
