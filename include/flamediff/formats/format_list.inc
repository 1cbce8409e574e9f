// The input formats. A row declares `score_ID_header` and `parse_ID` (see input_format.h), and
// adds the format to detection, --input-format, the help text and the fuzz targets.
//
// ID, value of --input-format, name in messages, whether --metric applies
FLAMEDIFF_INPUT_FORMAT(folded, "folded", "folded stacks", false)
FLAMEDIFF_INPUT_FORMAT(perf_script, "perf-script", "perf script", true)
FLAMEDIFF_INPUT_FORMAT(perf_report, "perf-report", "perf report", true)
FLAMEDIFF_INPUT_FORMAT(pprof, "pprof", "pprof", true)
FLAMEDIFF_INPUT_FORMAT(cpuprofile, "cpuprofile", "V8 cpuprofile", false)
FLAMEDIFF_INPUT_FORMAT(speedscope, "speedscope", "speedscope", true)
FLAMEDIFF_INPUT_FORMAT(austin, "austin", "Austin", true)
FLAMEDIFF_INPUT_FORMAT(austin_mojo, "mojo", "Austin MOJO", true)
FLAMEDIFF_INPUT_FORMAT(perf_data, "perf-data", "perf.data", true)
FLAMEDIFF_INPUT_FORMAT(jfr, "jfr", "JFR", true)
FLAMEDIFF_INPUT_FORMAT(callgrind, "callgrind", "Callgrind", true)
FLAMEDIFF_INPUT_FORMAT(flame_graph_svg, "svg", "flame graph SVG", false)
FLAMEDIFF_INPUT_FORMAT(firefox, "firefox", "Firefox Profiler", true)
FLAMEDIFF_INPUT_FORMAT(chrome_trace, "chrome-trace", "Chrome trace", false)
FLAMEDIFF_INPUT_FORMAT(heapprofile, "heapprofile", "V8 heapprofile", false)
FLAMEDIFF_INPUT_FORMAT(bpftrace, "bpftrace", "bpftrace", true)
FLAMEDIFF_INPUT_FORMAT(dtrace, "dtrace", "DTrace", false)
