"""A temporary git repository for the tests of `flamediff run` and of the CI recipes."""

import os
import subprocess

from support import FLAMEDIFF, CommandTest

FAST_PROFILE = "main;slow 10000\nmain;same 50000\nmain;other 30000\n"
SLOW_PROFILE = "main;slow 30000\nmain;same 50000\nmain;other 30000\n"
COPY_PROFILE = 'cp profile "$PROFILE"'


class RepositoryTest(CommandTest):
    """`self.repository` has one commit on `main`, in which the file `profile` is FAST_PROFILE."""

    def setUp(self):
        super().setUp()
        self.directory = self.directory.resolve()
        self.repository = self.directory / "repository"
        self.temporary_directory = self.directory / "temporary files"
        self.temporary_directory.mkdir()
        self.environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith(("GIT", "CI"))},
            "PATH": f"{FLAMEDIFF.parent}:{os.environ['PATH']}",
            "TMPDIR": str(self.temporary_directory),
            "GIT_CONFIG_GLOBAL": str(self.directory / "gitconfig"),
        }
        self.write_file(
            "gitconfig",
            "[user]\nname = test\nemail = test@example.com\n[protocol \"file\"]\nallow = always\n",
        )
        self.repository.mkdir()
        self.run_git("init", "--initial-branch=main")
        self.base_commit = self.commit_files({"profile": FAST_PROFILE})

    def run_in_repository(self, *command, status=0, subdirectory=".", **variables):
        result = subprocess.run(
            command, cwd=self.repository / subdirectory, env={**self.environment, **variables},
            capture_output=True, text=True, timeout=600,
        )
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result

    def run_git(self, *arguments):
        return self.run_in_repository("git", *arguments).stdout.strip()

    def write_repository_files(self, contents_by_name):
        for name, content in contents_by_name.items():
            path = self.repository / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content)
            if content.startswith("#!"):
                path.chmod(0o755)

    def commit_files(self, contents_by_name):
        self.write_repository_files(contents_by_name)
        self.run_git("add", "--all")
        self.run_git("commit", "--message", "Change " + ", ".join(contents_by_name))
        return self.run_git("rev-parse", "HEAD")

    def install_program(self, name, script):
        """Puts a shell script first on the PATH."""
        directory = self.directory / "bin"
        directory.mkdir(exist_ok=True)
        (directory / name).write_text("#!/bin/sh\n" + script)
        (directory / name).chmod(0o755)
        self.environment["PATH"] = f"{directory}:{self.environment['PATH']}"
