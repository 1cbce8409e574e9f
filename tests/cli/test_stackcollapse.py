"""stackcollapse-perf.pl. Unless a test says otherwise, expected values are the Perl script's output."""

import re
import unittest

from support import CommandTest

HEADER = "app 12/13 [000] 1.500000:          7 cycles: "


def format_sample(*frames, header=HEADER):
    return header + "\n" + "".join(f"\t            ab12 {frame}\n" for frame in frames) + "\n"


class Stackcollapse(CommandTest):
    def collapse(self, text, *options):
        return self.run_flamediff("stackcollapse-perf", *options, input=text).stdout

    def test_stacks_are_root_first_summed_and_sorted(self):
        text = format_sample("g+0x1 (/x)", "main+0x2 (/x)") + format_sample("f+0x1 (/x)", "main+0x2 (/x)")
        text += format_sample("g+0x9 (/x)", "main+0x3 (/x)") + format_sample()
        expected = "app 7\napp;main;f 7\napp;main;g 14\n"
        self.assertEqual(self.collapse(text), expected)
        self.assertEqual(self.collapse("\ufeff# header\n" + text.replace("\n", "\r\n")), expected)

    def test_frame_names(self):
        for options, frame, expected in (
            ("", "[unknown] ([unknown])", "[unknown]"),
            ("", "[unknown] (/lib/libc.so.6)", "[libc.so.6]"),
            ("", "f(int) const+0x1a (/x)", "f"),
            ("", "n::(anonymous namespace)::f(int) (/x)", "n::(anonymous namespace)::f"),
            ("", "net/http.(*Client).Do+0x1 (/x)", "net/http.(*Client).Do"),
            ("", "P::operator->+0x1 (/x)", "P::operator"),
            ("", "La/B;::\"c\" (/tmp/perf-1.map)", "La/B:::c"),
            ("--addrs", "[unknown] (/lib/libc.so.6)", "[libc.so.6 <ab12>]"),
            ("--kernel", "f ([kernel.kallsyms])", "f_[k]"),
            ("--kernel", "f (/boot/vmlinux)", "f_[k]"),
            ("--kernel", "f (/lib/a.ko)", "f"),
            ("--kernel", "f (/tmp/perf-1.map)", "f"),
            ("--jit", "a->b->c (/tmp/perf-1.map)", "a_[j];b_[i];c_[i]"),
            ("--jit", "a_[j] (/tmp/perf-1.map)", "a_[j]"),
            ("--all", "[unknown] ([vdso])", "[[vdso]]_[k]"),
            ("-al", "[unknown] ([unknown])", "[unknown]"),
        ):
            with self.subTest(options=options, frame=frame):
                self.assertEqual(self.collapse(format_sample(frame), *options.split()), f"app;{expected} 7\n")

    def test_root_names_and_weights(self):
        for options, header, expected in (
            ("", "V8 Worker 12 1.5: 3 cycles:", "V8_Worker;La/b 3"),
            ("", "java 12 1.5: 0 cycles:", "java;a/b 1"),
            ("", "app 12 [000] 1.5: 5 sched:sched_switch: prev_pid=1", "app;La/b 1"),
            ("--pid", HEADER, "app-12;La/b 7"),
            ("--pid --tid", HEADER, "app-12/13;La/b 7"),
            ("--tid", "app 13 1.5: cycles:", "app-?/13;La/b 1"),
            ("--tid", "swapper 0/0 1.5: cycles:", "swapper-?/0;La/b 1"),
        ):
            with self.subTest(options=options, header=header):
                text = format_sample("La/b (/x)", header=header)
                self.assertEqual(self.collapse(text, *options.split()), expected + "\n")

    def test_first_event_is_kept_unless_another_is_selected(self):
        text = format_sample("f (/x)") + format_sample("g (/x)", header="app 1 2.0: 5 cycles:u:")
        result = self.run_flamediff("stackcollapse-perf", input=text)
        self.assertEqual(result.stdout, "app;f 7\n")
        self.assert_error_line(result, "Filtering for events of type: cycles;")
        self.assertEqual(self.collapse(text, "--event-filter=cycles:u"), "app;g 5\n")

    def test_source_lines(self):
        text = f"{HEADER}\n\t1 f ([kernel.kallsyms])\n  [kernel.kallsyms][1]\n\t2 g (/x)\n  a.c:3\n\n"
        self.assertEqual(self.collapse(text, "--srcline", "--all"), "app;g:a.c:3;f_[k] 7\n")
        self.assertEqual(self.collapse(text), "app;g;f 7\n")

    def test_inlined_calls_are_expanded(self):
        self.write_file(
            "w.c",
            "volatile int v;\n"
            "static inline __attribute__((always_inline)) void inner(void) { v = 1; }\n"
            "int main(void) { inner(); return 0; }\n",
        )
        self.run_command("gcc", "-O1", "-g", "-fcf-protection=none", "w.c", "-o", "a $(b)")
        address = re.search(r"(\w+) T main", self.run_command("nm", "a $(b)").stdout)[1]
        for printed_address in (address, "1"):  # The second needs the symbol table.
            text = f"{HEADER}\n\t{printed_address} main+0x0 ({self.directory}/a $(b))\n\t1 f (/absent)\n\n"
            self.assertEqual(self.collapse(text, "--inline"), "app;f;main;inner 7\n")
            self.assertEqual(self.collapse(text, "--inline", "--context"), "app;f;main:w.c:3;inner:w.c:2 7\n")

    def test_what_the_perl_script_loses_is_kept(self):
        for text, expected in (
            (format_sample("f (/x)").rstrip(), "app;f 7"),
            (format_sample("(anonymous namespace)::f+0x1 (/x)"), "app;(anonymous namespace)::f 7"),
            (format_sample("P::operator->() (/x)"), "app;P::operator 7"),
            (format_sample("f+0x3 (/x (deleted))"), "app;f 7"),
            (format_sample("f (/x)", header="pool 3 12 1.5: 7 cycles:"), "pool_3;f 7"),
            (f"{HEADER}            ab12 f+0x1 (/x)\n", "app;f 7"),
        ):
            with self.subTest(text):
                self.assertEqual(self.collapse(text), expected + "\n")

    def test_errors_and_warnings(self):
        result = self.run_flamediff("stackcollapse-perf", input=format_sample("f (/x)") + "prose\n")
        self.assert_error_line(result, "Ignored 1 line with invalid format; stdin:4:")
        self.assertIn("(addrs, all)", self.run_flamediff("stackcollapse-perf", "--a", status=255).stderr)
        self.assert_error_line(self.run_flamediff("stackcollapse-perf", "absent", status=2), "absent")


if __name__ == "__main__":
    unittest.main()
