"""Runs the steps of action.yml against a local stand-in for GitHub, and the other CI recipes."""

import json
import re
import tarfile
import threading
import unittest
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlparse

import yaml
from git_support import COPY_PROFILE, FAST_PROFILE, SLOW_PROFILE, RepositoryTest
from support import FLAMEDIFF, ROOT

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
BOT_LOGIN = "github-actions[bot]"
MARKER = "<!-- flamediff: flamediff -->"
COMMENTS_PATH = "/repos/owner/project/issues/7/comments"
TOKEN = "test-token"


class GitHubHandler(BaseHTTPRequestHandler):
    """The REST endpoints for issue comments, and release downloads."""

    def log_message(self, *arguments):
        pass

    def send_body(self, status, body):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def handle_request(self):
        server, url = self.server, urlparse(self.path)
        server.requests.append((self.command, url.path))
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        comments_by_path = {f"/repos/owner/project/issues/comments/{c['id']}": c for c in server.comments}
        if url.path in server.downloads:
            self.send_body(200, server.downloads[url.path])
        elif self.headers["Authorization"] != f"Bearer {TOKEN}":
            self.send_body(401, b"{}")
        elif (self.command, url.path) == ("GET", COMMENTS_PATH):
            query = parse_qs(url.query)
            page_size, page = min(int(query["per_page"][0]), 100), int(query["page"][0])
            self.send_body(200, json.dumps(server.comments[(page - 1) * page_size:][:page_size]).encode())
        elif not server.allows_writes:
            self.send_body(403, b"{}")
        elif (self.command, url.path) == ("POST", COMMENTS_PATH):
            add_comment(server, BOT_LOGIN, json.loads(body)["body"])
            self.send_body(201, b"{}")
        elif self.command == "PATCH" and url.path in comments_by_path:
            comments_by_path[url.path]["body"] = json.loads(body)["body"]
            self.send_body(200, b"{}")
        else:
            self.send_body(404, b"{}")

    do_GET = do_POST = do_PATCH = handle_request


def add_comment(server, login, body):
    comment_id = 5_000_000_000 + len(server.comments)
    server.comments.append({"id": comment_id, "user": {"login": login}, "body": body})


class PullRequestTest(RepositoryTest):
    """`main` has become slower since `topic` branched, and `merge` merges `topic` into it."""

    def create_pull_request(self, contents_by_name):
        self.run_git("switch", "--create", "topic")
        self.head_commit = self.commit_files(contents_by_name)
        self.run_git("switch", "main")
        self.target_commit = self.commit_files({"extra": "main;extra 50000\n"})
        self.run_git("switch", "--create", "merge")
        self.run_git("merge", "--no-edit", "topic")
        self.merge_commit = self.run_git("rev-parse", "HEAD")

    def clone_branch(self, branch, *options):
        url = self.repository.as_uri()
        self.run_git("clone", "--single-branch", "--branch", branch, *options, url, "../clone")
        self.repository = self.directory / "clone"


class Action(PullRequestTest):
    def setUp(self):
        super().setUp()
        self.server = HTTPServer(("127.0.0.1", 0), GitHubHandler)
        vars(self.server).update(comments=[], requests=[], downloads={}, allows_writes=True)
        threading.Thread(target=self.server.serve_forever).start()
        self.addCleanup(self.server.server_close)
        self.addCleanup(self.server.shutdown)
        self.create_pull_request({"profile": SLOW_PROFILE})
        self.write_event("owner/project")
        server_url = f"http://127.0.0.1:{self.server.server_port}"
        self.environment.update(
            GITHUB_ACTION_PATH=str(ROOT), GITHUB_API_URL=server_url, GITHUB_SERVER_URL=server_url,
            GITHUB_BASE_REF="main", GITHUB_EVENT_NAME="pull_request", GITHUB_REF="refs/pull/7/merge",
            GITHUB_REPOSITORY="owner/project", GITHUB_RUN_ID="99", GITHUB_SHA=self.merge_commit,
            RUNNER_TEMP=str(self.temporary_directory), no_proxy="127.0.0.1",
        )
        for name in ("EVENT_PATH", "OUTPUT", "PATH", "STEP_SUMMARY"):
            self.environment[f"GITHUB_{name}"] = str(self.directory / name.lower())

    def write_event(self, head_repository):
        head = {"repo": {"full_name": head_repository, "fork": True}}
        pull_request = {"number": 7, "head": head, "base": {"sha": self.base_commit}}
        self.write_file("event_path", json.dumps({"pull_request": pull_request, "before": self.base_commit}))

    def run_action(self, status, **inputs):
        """Interprets the part of the composite action syntax that action.yml uses."""
        inputs = {"command": 'cat profile $(ls extra) > "$PROFILE"', **inputs}
        context = {"github.token": TOKEN, "github.action_repository": "maker/flamediff"}
        for name, definition in ACTION["inputs"].items():
            context[f"inputs.{name}"] = inputs.pop(name.replace("-", "_"), definition.get("default", ""))
        self.assertEqual(inputs, {})
        context["steps.upload.outputs.artifact-url"] = ""

        def expand(text):
            return re.sub(r"\$\{\{ (\S+) \}\}", lambda match: context[match[1]], text)

        self.write_file("path", "")
        self.write_file("step_summary", "")
        self.log, self.uploaded_page = "", None
        for step in ACTION["runs"]["steps"]:
            if "if" in step:
                name, value = re.fullmatch(r"(\S+) != '(\w+)'", step["if"]).groups()
                if context[name] == value:
                    continue
            if "uses" in step:
                self.uploaded_page = self.read_file(expand(step["with"]["path"]))
                context["steps.upload.outputs.artifact-url"] = "https://example.com/artifacts/1"
                continue
            self.assertNotIn("${{", step["run"])
            self.write_file("output", "")
            self.log += self.run_in_repository(
                "bash", "-eo", "pipefail", "-c", step["run"],
                status=status if step is ACTION["runs"]["steps"][-1] else 0,
                subdirectory=expand(step.get("working-directory", ".")),
                PATH=":".join([*self.read_file("path").splitlines(), self.environment["PATH"]]),
                **{name: expand(value) for name, value in step["env"].items()},
            ).stdout
            for name, value in re.findall(r"(.+?)=(.*)", self.read_file("output")):
                context[f"steps.{step['id']}.outputs.{name}"] = value
        return {name: expand(output["value"]) for name, output in ACTION["outputs"].items()}

    def assert_totals(self, outputs, expected):
        report = json.loads(self.read_file(f"{outputs['report-directory']}/flamediff.json"))
        self.assertEqual((report["before"]["total"], report["after"]["total"]), expected)

    def test_a_first_run_comments_and_compares_only_the_pull_request(self):
        self.clone_branch("merge", "--depth=1")
        outputs = self.run_action(1)
        self.assertEqual(outputs["result"], "fail")
        self.assert_totals(outputs, (140000, 160000))
        [comment] = self.server.comments
        self.assertRegex(comment["body"], rf"(?s)^{MARKER}\n## .*`slow`.*\(https://example.com/artifacts/1\)")
        self.assertEqual(self.read_file("step_summary"), comment["body"])
        self.assertIn("<svg", self.uploaded_page)

    def test_a_later_run_updates_its_comment_on_any_page(self):
        for index in range(130):
            add_comment(self.server, "user", f"Comment {index}")
        self.run_action(1)
        self.assertEqual(self.run_action(0, fail_above="50")["result"], "pass")
        self.assertEqual(len(self.server.comments), 131)
        self.assertIn("Gate passed", self.server.comments[-1]["body"])

    def test_other_comments_are_not_modified(self):
        other_comments = [
            ("user", MARKER), ("other[bot]", MARKER), (BOT_LOGIN, "<!-- flamediff: flamediff-2 -->"),
            (BOT_LOGIN, f"Coverage: 90%\n> {MARKER}"),
        ]
        for login, body in other_comments:
            add_comment(self.server, login, body)
        self.run_action(1)
        add_comment(self.server, BOT_LOGIN, "Size: 3 MB")
        self.run_action(1)
        bodies = [comment["body"] for comment in self.server.comments]
        self.assertIn("Gate failed", bodies.pop(4))
        self.assertEqual(bodies, [body for _, body in other_comments] + ["Size: 3 MB"])

    def test_a_fork_gets_the_summary_and_the_gate_without_a_comment(self):
        self.write_event("contributor/project")
        self.run_action(1)
        self.assertEqual(self.server.requests, [])
        self.assertIn("Gate failed", self.read_file("step_summary"))

    def test_a_read_only_token_is_a_warning(self):
        self.server.allows_writes = False
        self.assertEqual(self.run_action(0, fail_above="")["result"], "none")
        self.assertIn("::warning::", self.log)

    def test_an_error_replaces_an_outdated_report(self):
        self.run_action(0, fail_above="50")
        self.assertEqual(self.run_action(2, build="false")["result"], "error")
        [comment] = self.server.comments
        self.assertIn("could not profile", comment["body"])

    def test_a_checkout_of_the_head_is_compared_with_the_merge_base(self):
        self.run_git("switch", "topic")
        self.commit_files({"unrelated": ""})
        self.clone_branch("topic", "--depth=1")
        self.assert_totals(self.run_action(1), (90000, 110000))

    def test_a_push_is_compared_with_the_previous_tip(self):
        self.clone_branch("merge", "--depth=1")
        self.environment["GITHUB_EVENT_NAME"] = "push"
        self.assert_totals(self.run_action(1, comment="false"), (90000, 160000))
        self.assertEqual(self.server.requests, [])

    def test_arguments_are_not_evaluated(self):
        self.run_action(1, arguments="--title '$(touch x) y'\n--subtitle $(date)")
        self.assertIn("(touch x) y", self.server.comments[0]["body"])
        self.assertIn("(date)", self.server.comments[0]["body"])

    def test_the_program_comes_from_the_release_of_the_action(self):
        version = self.run_flamediff("--version").stdout.split()[1]
        machine = self.run_command("uname", "-m").stdout.strip()
        package_name = f"flamediff-{version}-linux-{machine}"
        with tarfile.open(self.directory / "package", "w:gz", compresslevel=1) as package:
            package.add(FLAMEDIFF, f"{package_name}/bin/flamediff")
        path = f"/maker/flamediff/releases/download/v{version}/{package_name}.tar.gz"
        self.server.downloads[path] = (self.directory / "package").read_bytes()
        self.environment["PATH"] = "/usr/bin:/bin"
        self.run_action(1)
        self.assertEqual(self.server.requests[0], ("GET", path))

    def test_the_workflow_recipe_uses_declared_inputs(self):
        workflow = yaml.safe_load((ROOT / "examples/github-actions.yml").read_text())
        self.assertLessEqual(set(workflow["jobs"]["compare"]["steps"][-1]["with"]), set(ACTION["inputs"]))


class Recipes(PullRequestTest):
    def run_recipe(self, script, **variables):
        """Replaces the recipe's example commands, and returns the text report."""
        script = script.replace("npm ci", "true")
        script = script.replace("node bench.js", """'cat profile $(ls extra) > "$PROFILE"'""")
        return self.run_in_repository("sh", "-ec", script, **variables).stdout

    def test_gitlab_compares_only_the_merge_request(self):
        self.create_pull_request({"unrelated": ""})
        [script] = yaml.safe_load((ROOT / "examples/gitlab-ci.yml").read_text())["profile"]["script"]
        for branch, target, expected_base in (
            ("merge", self.target_commit, self.target_commit), ("topic", "", self.base_commit)
        ):
            self.run_git("switch", branch)
            report = self.run_recipe(
                script, CI_MERGE_REQUEST_TARGET_BRANCH_SHA=target,
                CI_MERGE_REQUEST_DIFF_BASE_SHA=self.base_commit,
            )
            self.assertIn(expected_base[:8], report)

    def test_jenkins_fetches_the_target_branch(self):
        self.create_pull_request({"unrelated": ""})
        self.clone_branch("topic")
        steps = re.findall(r"(?s)\bsh ('''|')(.*?)\1$", (ROOT / "examples/Jenkinsfile").read_text(), re.M)
        report = self.run_recipe("\n".join(script for _, script in steps), CHANGE_TARGET="main")
        self.assertIn(self.base_commit[:8], report)

    def test_compare_commits_runs_at_the_top_and_rejects_an_empty_argument(self):
        self.commit_files({"profile": SLOW_PROFILE, "package/profile": FAST_PROFILE})
        script = ROOT / "examples/compare-commits"
        self.run_in_repository(script, "", "HEAD", COPY_PROFILE, status=2)
        self.commit_files({"profile": SLOW_PROFILE + "main;new 50000\n"})
        self.run_in_repository(script, "HEAD~", "HEAD", COPY_PROFILE, status=1, subdirectory="package")
        self.assertTrue((self.repository / "package/flamediff-report/diff.html").exists())


if __name__ == "__main__":
    unittest.main()
