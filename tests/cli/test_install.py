"""The existing build, installed and packaged. The archive has its checks in scripts/package."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from harness import BUILD, POCL, ROOT, Case
from recording import JOBS, PYTHON, counts

SHORT = ["--variants", "blocking", "--iterations", "3"]
CACHE = (BUILD / "CMakeCache.txt").read_text()
IS_RELEASE = "CMAKE_BUILD_TYPE:STRING=Release\n" in CACHE and "CLGAP_SANITIZE:STRING=\n" in CACHE

# Each prints what its shell offers for the line in $1, given the prefix in $2.
BASH = """source "$2/share/bash-completion/completions/clgap"
read -ra COMP_WORDS <<<"${1//=/ = }"
[[ $1 == *' ' ]] && COMP_WORDS+=('')
COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
$(complete -p clgap | cut -d' ' -f3)
printf '%s\\n' "${COMPREPLY[@]}"
"""
FISH = """source $argv[2]/share/fish/vendor_completions.d/clgap.fish
complete --do-complete $argv[1] | cut -f1
"""
# zsh completes only on a terminal. Each match passes through compadd, unless that only filters.
ZSH = """zmodload zsh/zpty
export installed=$2 setup='
  fpath=("$installed/share/zsh/site-functions" $fpath); autoload compinit; compinit -u -D
  compadd() {
    local -a matches
    (( ${@[(I)-[ADO]]} )) || builtin compadd -O matches "$@"
    print -rl -- $matches >>.offered
    builtin compadd "$@"
  }
  offer() { zle complete-word; exit }; zle -N offer; bindkey -e; bindkey "^T" offer'
: >.offered
zpty shell zsh -f -i
zpty -w shell 'eval $setup; print READY$?'
zpty -r shell ignored '*READY0*'
zpty -w -n shell "$1"$'\\C-t'
while zpty -r shell; do :; done >/dev/null
cat .offered
"""
SHELLS = {
    "bash": ["bash", "-c", BASH, "bash"],
    "zsh": ["zsh", "-f", "-c", ZSH, "zsh"],
    "fish": ["fish", "--no-config", "-c", FISH],
}


class InstalledCase(Case):
    def assert_works(self, clgap, driver=POCL):
        cycle = self.execute([clgap, "cycle", "launch-bound", *SHORT, "--json", "-"], driver)
        self.assertEqual(counts(self.checked(cycle.stdout)["runs"][0])["kernel1"], 3)
        job = [PYTHON, JOBS / "pyopencl_job.py", "5"]
        options = ["--no-calibration", "--inject", "loader", "--json", "job.json"]
        done = self.execute([clgap, "record", *options, "--", *job], driver)
        self.assertEqual(json.loads(done.stdout)["iterations"], 5)
        (run,) = self.checked((self.folder / "job.json").read_text())["runs"]
        self.assertEqual(counts(run)["kernel2"], 5)
        self.assertNotIn("preloaded", done.stderr)


class Moved(InstalledCase):
    @classmethod
    def setUpClass(cls):
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        install = ["cmake", "--install", BUILD, "--prefix", folder / "first place"]
        subprocess.run(install, check=True, stdout=subprocess.DEVNULL)
        cls.prefix = (folder / "first place").rename(folder / "it's moved")
        cls.program = cls.prefix / "bin/clgap"

    def installed(self, *arguments, status=0):
        return self.execute([self.program, *arguments], POCL, status)

    def options_by_command(self):
        """As --help lists them. The program's own are under ""."""
        commands = re.findall(r"^  (\w+)  ", self.installed("--help").stdout, re.MULTILINE)
        self.assertIn("record", commands)
        found = {}
        for command in ["", *commands]:
            text = self.installed(*command.split(), "--help").stdout
            names = re.findall(r"^  (-[-\w,]+)", text, re.MULTILINE)
            found[command] = set(",".join(names).split(","))
        return found

    def offered(self, shell, line):
        words = self.execute([*SHELLS[shell], line, self.prefix], {"HOME": str(self.folder)}).stdout
        return {word.rstrip("=/") for word in words.split()}

    def copy_to(self, prefix):
        for part in ("bin", "lib"):
            shutil.copytree(self.prefix / part, prefix / part, symlinks=True)
        return prefix / "bin/clgap"

    def loaded_after_env(self, clgap, state):
        """The paths of the recorders in a program of a shell that took the exports."""
        script = 'eval "$("$0" env --state "$1")" && cat /proc/self/maps'
        done = self.execute(["sh", "-c", script, clgap, state], {})
        self.assertEqual(done.stderr, "")
        return {Path(it) for it in re.findall(r" (/.*libclgap_recorder\.so)", done.stdout)}

    def test_it_works_through_a_link(self):
        (self.folder / "link").symlink_to(self.program)
        self.assert_works(self.folder / "link")

    def test_it_records_when_the_spool_has_a_space_too(self):
        self.assert_works(self.program, {**POCL, "CLGAP_TMPDIR": str(self.folder)})

    def test_env_preloads_the_recorder_and_follows_a_move(self):
        plain = Path(self.enterContext(tempfile.TemporaryDirectory()))
        recorder = "lib/clgap/libclgap_recorder.so"
        for state in (plain, self.folder / "state"):
            before, after = self.folder / "before", self.folder / "after"
            clgap = self.copy_to(before)
            self.assertEqual(self.loaded_after_env(clgap, state), {before / recorder})
            clgap = before.rename(after) / "bin/clgap"
            self.assertEqual(self.loaded_after_env(clgap, state), {after / recorder})
            # Another installation leaves the link to this one alone.
            self.assertEqual(self.loaded_after_env(self.program, state), {self.prefix / recorder})
            if state == plain:
                self.assertEqual((state / "lib").readlink(), after / "lib/clgap")
            shutil.rmtree(after)

    def test_a_colon_is_refused_only_if_no_link_can_avoid_it(self):
        clgap = self.copy_to(self.folder / "a:b")
        self.assertEqual(len(self.loaded_after_env(clgap, self.folder / "state")), 1)
        self.assertIn("colon", self.execute([clgap, "env", "--state", "c:d"], {}, 2).stderr)

    def test_a_program_without_its_files_says_what_is_missing(self):
        (self.folder / "bin").mkdir()
        alone = shutil.copy(self.program, self.folder / "bin")
        self.assertIn("is missing", self.execute([alone, "record", "true"], POCL, 125).stderr)
        self.assertIn("none in", self.execute([alone, "sweep", "blur-21"], POCL, 2).stderr)

    def test_shipped_configs_go_by_name_and_a_file_wins(self):
        def sweep(name):
            words = ["sweep", name, "--sizes", "32", "--json", "-"]
            points = self.checked(self.installed(*words).stdout)["points"]
            return {point["implementation"] for point in points}

        self.assertIn("two-pass", sweep("example/two-pass"))
        config = json.loads((self.prefix / "share/clgap/configs/blur-21.json").read_text())
        self.write("blur-21", {**config, "implementations": ["host-running"]})
        self.assertEqual(sweep("blur-21"), {"host-running"})
        (self.folder / "launch-bound").mkdir()
        self.assertIn("launch-bound", self.installed("cycle", "launch-bound", *SHORT).stdout)

    def test_an_unknown_config_gets_the_names_for_its_command(self):
        error = self.installed("cycle", "lunch-bound", status=2).stderr
        self.assertIn('Did you mean "launch-bound"?', error)
        self.assertNotIn("blur", error)

    def test_a_c_project_finds_the_marks(self):
        version = self.installed("--version").stdout.split()[1]
        self.write(
            "CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.16)\nproject(user C)\n"
            f"find_package(clgap {version} REQUIRED)\n"
            "add_executable(user user.c)\ntarget_link_libraries(user clgap::mark)\n",
        )
        self.write(
            "user.c",
            '#include <clgap/mark.h>\nint main(void) { clgap_mark_begin("x"); return 7; }\n',
        )
        self.execute(["cmake", "-GNinja", "-Bout", f"-DCMAKE_PREFIX_PATH={self.prefix}"], {})
        self.execute(["cmake", "--build", "out"], {})
        self.execute(["out/user"], {}, status=7)
        (self.folder / "prefix").symlink_to(self.prefix)
        found = {"PKG_CONFIG_PATH": "prefix/share/pkgconfig"}
        self.execute(["sh", "-c", "cc $(pkg-config --cflags clgap) user.c"], found)

    def test_the_man_page_is_sound_and_has_each_commands_options(self):
        page = self.prefix / "share/man/man1/clgap.1"
        done = self.execute(["groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=200n", page], {})
        self.assertEqual(done.stderr, "")
        parts = re.split(r"^(?:   (\w+)|EXIT STATUS)$", done.stdout, flags=re.MULTILINE)
        sections = dict(zip(["", *parts[1::2]], parts[::2]))
        for command, options in self.options_by_command().items():
            terms = re.findall(r"^ {7}(?:(-\w), )?(--[-\w]+)", sections[command], re.MULTILINE)
            listed = {name for term in terms for name in term if name}
            self.assertEqual(listed | {"-h", "--help"}, options, command)
        self.assertIn("none of man", self.installed("--generate", "csh", status=2).stderr)

    def test_each_shell_completes_commands_options_and_values(self):
        known = self.options_by_command()
        self.write("my.clgap", "")
        (self.folder / "mine").mkdir()
        expected = {
            "clgap ": set(known) - {""},
            "clgap rec": {"record"},
            "clgap record --timing ": {"auto", "all", "off"},
            "clgap record -o x --inject l": {"layer", "loader"},
            "clgap record -- dpkg-shlib": {"dpkg-shlibdeps"},
            "clgap record --force -- cat my": {"my.clgap"},
            "clgap sweep blur": {"blur-21", "blur-201"},
            "clgap cycle --seconds 2 la": {"launch-bound"},
            "clgap report my": {"my.clgap"},
            "clgap daemon --state m": {"mine"},
        }
        for command, options in known.items():
            expected[f"clgap {command} --".replace("  ", " ")] = {
                name for name in options if name.startswith("--")
            }
        for shell in SHELLS:
            for line, words in expected.items():
                with self.subTest(shell=shell, line=line):
                    self.assertEqual(self.offered(shell, line), words)
        self.assertEqual(self.offered("bash", "clgap env --timing=a"), {"auto", "all"})


@unittest.skipUnless(IS_RELEASE, "only a release build is packaged")
class Archive(Case):
    def test_it_would_find_each_function_of_its_bundled_libraries(self):
        def symbols(*words):
            listing = subprocess.check_output(["nm", *words], text=True)
            return set(re.findall(r"\b(?:dwarf|dwfl|sqlite3|MHD)_\w+", listing))

        (bindings,) = BUILD.glob("tests/CMakeFiles/late_binding.dir/**/*.o")
        used = symbols("--dynamic", "--undefined-only", BUILD / "bin" / "clgap")
        self.assertIn("sqlite3_step", used)
        self.assertEqual(used - symbols("--defined-only", bindings), set())


@unittest.skipUnless(IS_RELEASE, "only a release build is packaged")
class Debian(InstalledCase):
    @classmethod
    def setUpClass(cls):
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="clgap deb ")))
        make = [sys.executable, "-B", ROOT / "packaging/make_deb.py", BUILD, folder]
        cls.package = subprocess.check_output(make, text=True).strip()
        cls.root = folder / "root"
        subprocess.run(["dpkg-deb", "--raw-extract", cls.package, cls.root], check=True)

    def test_it_depends_on_its_libraries_and_enables_nothing(self):
        depends = self.execute(["dpkg-deb", "--field", self.package, "Depends"], {}).stdout
        for name in ("libc6", "libdw1", "libgomp1", "libmicrohttpd12", "libopencl", "libzstd1"):
            self.assertIn(name, depends)
        self.assertEqual(sorted(os.listdir(self.root / "DEBIAN")), ["control", "md5sums"])
        (unit,) = self.root.rglob("clgap.service")
        self.assertEqual(unit.parent, self.root / "lib/systemd/system")
        self.assertIn("\nExecStart=/usr/bin/clgap daemon", unit.read_text())
        self.assertTrue((self.root / "usr/share/doc/clgap/licences/uplot/LICENSE").exists())

    @unittest.skipUnless(os.geteuid() == 0, "only root can write a user database")
    def test_systemd_can_make_the_units_user(self):
        shutil.copytree(self.root / "usr/lib/sysusers.d", self.folder / "etc/sysusers.d")
        self.execute(["systemd-sysusers", "--root", self.folder], {})
        self.assertRegex((self.folder / "etc/passwd").read_text(), "^clgap:")

    def test_its_program_and_its_python_module_work(self):
        self.assert_works(self.root / "usr/bin/clgap")
        folder = "/usr/lib/python3/dist-packages"
        script = f"import sys, clgap; clgap.iteration(); print({folder!r} in sys.path)"
        done = self.execute([PYTHON, "-Bc", script], {"PYTHONPATH": f"{self.root}{folder}"})
        self.assertEqual(done.stdout, "True\n")

    def test_the_checks_find_what_must_not_be_shipped(self):
        usr = shutil.copytree(self.root / "usr", self.folder / "usr", symlinks=True)
        library = self.write("library.c", "double cos(double); int f(int x) { return cos(x); }")
        recorder = usr / "lib/clgap/libclgap_recorder.so"
        self.execute(
            ["cc", "-shared", "-fPIC", library, "-lm", "-Wl,-rpath,/x", "-o", recorder], {}
        )
        (usr / "lib/clgap/libz.so.1").write_text("made in /some/checkout/src")
        script = (
            "import checks, pathlib\n"
            "print(*checks.common_faults(pathlib.Path('usr'), [pathlib.Path('/some/checkout')]))"
        )
        done = self.execute([PYTHON, "-Bc", script], {"PYTHONPATH": str(ROOT / "packaging")})
        for fault in (
            "libz.so.1 would be on the LD_LIBRARY_PATH",
            "needs libm.so.6",
            "exports f",
            "is not stripped",
            "looks for libraries in /x",
            "names /some/checkout",
        ):
            self.assertIn(fault, done.stdout)
