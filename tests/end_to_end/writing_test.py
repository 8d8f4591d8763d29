"""A write loses nothing: not another program's change, a file's metadata, or the input."""

import fcntl
import os
import resource
import shutil
import signal
import struct
import subprocess
import time
import unittest
from contextlib import contextmanager

from harness import CLEAN, FUNCTIONS, ProgramTest
from lsp_client import PATIENCE, ROOT, SERVER

GRAPH = "# a comment\n" + CLEAN + CLEAN.replace("start", "end")
UNTIDY = "\ufeff" + GRAPH.replace("  ", "")  # each of IN_PLACE changes this
IN_PLACE = ["lint --fix", "format", "edit rename start a -i", "edit rename start a -o g.pbtxt"]
NOBODY, COLLEAGUE, TEAM = 60001, 60002, 60003

ACL = "system.posix_acl_access"
DEFAULT_ACL = "system.posix_acl_default"
# Linux's encoding of user::rw-, user:COLLEAGUE:rw-, group::---, mask::rw-, other::---.
SHARED_WITH_COLLEAGUE = struct.pack("<I", 2) + b"".join(
    struct.pack("<HHi", *entry)
    for entry in [(1, 6, -1), (2, 6, COLLEAGUE), (4, 0, -1), (16, 6, -1), (32, 0, -1)]
)


class WritingTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.graph = self.write("g.pbtxt", UNTIDY)

    def names(self):
        return sorted(path.name for path in self.folder.iterdir())

    def spawn(self, command, **options):
        process = subprocess.Popen(
            [SERVER, *command.split()],
            cwd=self.folder,
            stderr=subprocess.PIPE,
            text=True,
            **options,
        )
        self.addCleanup(process.stderr.close)
        self.addCleanup(process.kill)
        return process

    @contextmanager
    def held_before_rename(self, *commands, **options):
        """Starts the commands, and holds the lock while their temporary files exist."""
        with self.graph.open() as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            processes = [self.spawn(command, **options) for command in commands]
            deadline = time.monotonic() + PATIENCE
            while len(list(self.folder.glob(".*.tmp"))) < len(commands):
                self.assertLess(time.monotonic(), deadline)
                self.assertEqual({process.poll() for process in processes}, {None})
                time.sleep(0.005)
            yield processes

    def assert_not_written(self, process, cause):
        self.assertIn(cause, process.communicate(timeout=PATIENCE)[1])
        self.assertEqual(process.returncode, 2)
        self.assertEqual(list(self.folder.glob(".*.tmp")), [])


class ConcurrencyTest(WritingTest):
    def test_of_two_edits_at_once_one_is_written_and_the_other_refused(self):
        edits = {"a": "edit rename start a -i g.pbtxt", "b": "edit rename end b -i g.pbtxt"}
        with self.held_before_rename(*edits.values()) as processes:
            pass
        statuses = [process.wait(PATIENCE) for process in processes]
        self.assertEqual(sorted(statuses), [0, 2])
        text = self.graph.read_text()
        self.assertEqual([f'"{name}"' in text for name in edits], [s == 0 for s in statuses])

    def test_a_save_made_while_the_temporary_file_exists_is_kept(self):
        for command in IN_PLACE:
            self.graph.write_text(UNTIDY)
            with self.subTest(command):
                with self.held_before_rename(f"{command} ./g.pbtxt") as [process]:
                    self.graph.write_text("# saved\n")
                self.assert_not_written(process, "changed or removed")
                self.assertEqual(self.graph.read_text(), "# saved\n")

    def test_a_save_is_kept_if_the_output_was_read_through_stdin(self):
        with (
            self.graph.open() as file,
            self.held_before_rename("edit rename start a - -o g.pbtxt", stdin=file) as [process],
        ):
            self.graph.write_text("# saved\n")
        self.assert_not_written(process, "changed or removed")
        self.assertEqual(self.graph.read_text(), "# saved\n")

    def test_a_save_that_keeps_the_size_and_the_date_is_noticed(self):
        theirs = UNTIDY.replace("comment", "COMMENT")
        for name in ("g.pbtxt", "saved"):
            self.graph.write_text(UNTIDY)
            old = self.graph.stat()
            time.sleep(0.02)  # File times advance only with the kernel's clock tick.
            with self.held_before_rename("format g.pbtxt") as [process]:
                saved = self.write(name, theirs)
                os.utime(saved, ns=(old.st_atime_ns, old.st_mtime_ns))
                saved.replace(self.graph)
            self.assert_not_written(process, "changed or removed")
            self.assertEqual(self.graph.read_text(), theirs)

    def test_a_lock_that_is_never_released_is_reported(self):
        with self.held_before_rename("format g.pbtxt") as [process]:
            self.assert_not_written(process, "holds a lock")
        self.assertEqual(self.graph.read_text(), UNTIDY)


class InterruptionTest(WritingTest):
    def test_a_signal_leaves_no_temporary_file(self):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGPIPE):
            with self.held_before_rename(
                "lint --fix g.pbtxt", preexec_fn=lambda n=number: signal.signal(n, signal.SIG_DFL)
            ) as [process]:
                process.send_signal(number)
                self.assertEqual(process.wait(PATIENCE), -number)
            self.assertEqual((self.names(), self.graph.read_text()), (["g.pbtxt"], UNTIDY))

    def test_an_ignored_signal_stays_ignored(self):
        with self.held_before_rename(
            "format g.pbtxt", preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)
        ) as [process]:
            process.send_signal(signal.SIGHUP)
        self.assertEqual(process.wait(PATIENCE), 0)
        self.assertIn("  name", self.graph.read_text())

    def test_a_file_size_limit_is_an_error(self):
        def allow_small_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))

        commands = [f"{command} g.pbtxt" for command in IN_PLACE]
        for command in [*commands, "convert g.pbtxt g.pb", "view g.pbtxt -o g.dot"]:
            done = self.call(*command.split(), status=2, preexec_fn=allow_small_files)
            self.assertIn("File too large", done.stderr)
            self.assertEqual((self.names(), self.graph.read_text()), (["g.pbtxt"], UNTIDY))


class MetadataTest(WritingTest):
    def set_attribute(self, path, name, value):
        try:
            os.setxattr(path, name, value)
        except OSError as error:
            self.skipTest(f"the file system has no {name}: {error}")

    def format_as(self, user, groups):
        if os.geteuid() != 0:
            self.skipTest("only root can act as another user")
        self.folder.chmod(0o777)
        program = shutil.copy(SERVER, self.folder / "program")
        return self.call(
            "format", "g.pbtxt", executable=program, user=user, group=user, extra_groups=groups
        ).stderr

    def give_away(self, owner, mode):
        if os.geteuid() != 0:
            self.skipTest("only root can give a file away")
        os.chown(self.graph, owner, TEAM)
        self.graph.chmod(mode)

    def ownership(self):
        status = self.graph.stat()
        return status.st_uid, status.st_gid, status.st_mode & 0o7777

    def test_root_keeps_the_owner_group_and_mode(self):
        self.give_away(COLLEAGUE, 0o6750)
        self.assertEqual(self.call("format", "g.pbtxt").stderr, "")
        self.assertEqual(self.ownership(), (COLLEAGUE, TEAM, 0o6750))

    def test_a_member_keeps_the_group_and_is_told_of_the_owner(self):
        self.give_away(COLLEAGUE, 0o660)
        self.assertIn(f"owner changed from user {COLLEAGUE}", self.format_as(NOBODY, [TEAM]))
        self.assertEqual(self.ownership(), (NOBODY, TEAM, 0o660))

    def test_another_group_does_not_gain_access(self):
        self.give_away(NOBODY, 0o664)
        self.assertIn(f"group changed from {TEAM}", self.format_as(NOBODY, []))
        self.assertEqual(self.ownership(), (NOBODY, NOBODY, 0o644))

    def test_the_acl_and_extended_attributes_are_kept(self):
        attributes = {"user.origin": b"a\0b", "user.empty": b"", ACL: SHARED_WITH_COLLEAGUE}
        for name, value in attributes.items():
            self.set_attribute(self.graph, name, value)
        for command in IN_PLACE:
            self.graph.write_text(UNTIDY)
            self.assertNotIn("warning", self.call(*command.split(), "g.pbtxt").stderr)
            self.assertNotEqual(self.graph.read_text(), UNTIDY)
            self.assertEqual({n: os.getxattr(self.graph, n) for n in attributes}, attributes)

    def test_only_a_new_file_inherits_the_folders_acl(self):
        self.set_attribute(self.folder, DEFAULT_ACL, SHARED_WITH_COLLEAGUE)
        self.call("format", "g.pbtxt")
        self.call("convert", "g.pbtxt", "g.pb")
        self.assertNotIn(ACL, os.listxattr(self.graph))
        self.assertIn(ACL, os.listxattr(self.folder / "g.pb"))

    def test_a_split_hard_link_is_reported(self):
        for index, command in enumerate(IN_PLACE):
            self.graph.write_text(UNTIDY)
            link = self.folder / f"link{index}"
            os.link(self.graph, link)
            done = self.call(*command.split(), "g.pbtxt")
            self.assertRegex(done.stderr, r"warning: g\.pbtxt: .* 1 other hard link")
            self.assertEqual(link.read_text(), UNTIDY)

    def test_all_hard_links_to_a_file_are_fixed_in_one_run(self):
        for index in range(8):
            os.link(self.graph, self.folder / f"{index}.pbtxt")
        self.call("lint", "--fix", "--jobs=9", ".")
        self.assertEqual({path.read_text() for path in self.folder.iterdir()}, {UNTIDY[1:]})


class DestinationTest(WritingTest):
    def test_an_open_descriptor_is_appended_to(self):
        expected = "earlier\n" + UNTIDY.replace("start", "a")
        (self.folder / "link").symlink_to("/dev/stdout")
        for name in ("/dev/stdout", "/dev/fd/1", "/proc/self/fd/1", "/proc/{}/fd/{}", "link"):
            log = self.write("log", "earlier\n")
            with self.subTest(name), log.open("a") as file:
                output = name.format(os.getpid(), file.fileno())
                edit = self.spawn(f"edit rename start a g.pbtxt -o {output}", stdout=file)
                self.assertEqual(edit.wait(PATIENCE), 0)
                self.assertEqual(log.read_text(), expected)

    def test_a_result_of_another_kind_does_not_replace_the_input(self):
        (self.folder / "link.pb").symlink_to("g.pbtxt")
        self.write("g", UNTIDY)
        self.write("model/saved_model.pbtxt", "saved_model_schema_version: 1\n")
        self.write("functions.pbtxt", FUNCTIONS)
        for command in (
            "convert g g",
            "edit swap-body negated g.pbtxt functions.pbtxt -o g.pbtxt",
            "convert g.pbtxt g.pbtxt --to binary",
            "convert g.pbtxt model/../link.pb",
            "convert - g.pbtxt --to binary",
            "convert model model/saved_model.pbtxt --to binary",
            "view g.pbtxt --format dot -o link.pb",
            "view - --format dot -o g.pbtxt",
        ):
            with self.subTest(command), self.graph.open() as file:
                self.assert_not_written(self.spawn(command, stdin=file), "would replace the input")
                self.assertEqual(self.graph.read_text(), UNTIDY)

    def test_no_result_replaces_a_file_that_was_read_with_the_input(self):
        self.write("ops.pbtxt", 'op { name: "Mine" }\n')
        self.call("convert", "g.pbtxt", "weights.pb")
        self.write("net/g.pbtxt", GRAPH)
        self.write("net/graphdef-ls.toml", 'weights = "../weights.pb"\n')
        for command in (
            "edit rename start a g.pbtxt --ops ops.pbtxt -o ./ops.pbtxt",
            "edit rename start a g.pbtxt --weights weights.pb -o weights.pb",
            "edit rename start a net/g.pbtxt -o net/graphdef-ls.toml",
            "view g.pbtxt --ops ops.pbtxt --format dot -o ops.pbtxt",
            "convert net/g.pbtxt weights.pb",
        ):
            with self.subTest(command):
                target = self.folder / command.split()[-1]
                before = target.read_bytes()
                self.assertIn("would replace", self.call(*command.split(), status=2).stderr)
                self.assertEqual(target.read_bytes(), before)

    def test_an_edit_into_its_input_keeps_the_format(self):
        misnamed = self.write("text.pb", GRAPH)
        self.call("edit", "rename", "start", "a", "text.pb", "-o", "text.pb")
        self.assertEqual(misnamed.read_text(), GRAPH.replace("start", "a"))

    def test_an_edit_into_a_hard_link_of_its_input_leaves_the_input(self):
        os.link(self.graph, self.folder / "copy.pbtxt")
        self.call("edit", "rename", "start", "a", "g.pbtxt", "-o", "copy.pbtxt")
        self.assertEqual(self.graph.read_text(), UNTIDY)
        self.assertEqual((self.folder / "copy.pbtxt").read_text(), UNTIDY.replace("start", "a"))


class StripTest(ProgramTest):
    def run_strip(self, *options):
        graph = ROOT / "examples" / "training.pbtxt"
        return self.call("edit", "strip", *options, graph)

    def test_without_outputs_the_unconsumed_nodes_that_go_are_named(self):
        done = self.run_strip("--unused-nodes")
        self.assertNotIn('name: "probabilities"', done.stdout)
        self.assertRegex(done.stderr, r'warning: .*: "probabilities", .*"init".*--outputs')

    def test_there_is_no_warning_with_outputs_or_if_no_node_goes(self):
        self.assertNotIn(
            "warning", self.run_strip("--unused-nodes", "--outputs=probabilities").stderr
        )
        self.assertNotIn("warning", self.run_strip("--devices").stderr)


if __name__ == "__main__":
    unittest.main()
