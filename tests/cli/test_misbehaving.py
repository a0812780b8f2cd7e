"""Backends that die now and then, leak state, hang everywhere or start processes."""

import re
import resource
import signal
import time

import psutil
import pytest

from xpmatrix.model import Topic
from xpmatrix.worker import process as processes
from xpmatrix.worker.launch import Launch

RUN = ("run", "--suite", "math", "--profile", "quick", "--backend", "mylib")
TOOLS = """
import ctypes, itertools, os, platform, threading, time
libm, marks = ctypes.CDLL("libm.so.6"), set()

def segfault():
    ctypes.string_at(0)

def doing(name, effect):
    def op(*args, **kwargs):
        result = getattr(np, name)(*args, **kwargs)
        effect()
        return result
    globals()[name] = op

def every(n):
    count = itertools.count(1)
    return lambda: next(count) % n or segfault()
"""
THREAD = "threading.Thread(target=time.sleep, args=[600], daemon=True).start()"


PAIRED = ("later-call", "shared-memory", "rewritten-input")


def run(project, changes, ops, *more, dtypes="float32"):
    project.library(TOOLS + "\n".join(changes))
    finished = project.xpmatrix(*RUN, "--op", ops, "--dtype", dtypes, *more)
    assert finished.status == 0, finished.err
    cells = project.results().cells
    for cell in cells:
        # These make two calls in one, and so meet a fault of every second call by themselves.
        cell.findings = [f for f in cell.findings if f.check not in PAIRED]
    return {cell.op if dtypes == "float32" else (cell.op, cell.dtype): cell for cell in cells}


def faults(cells):
    return {op: [(f.check, f.verdict) for f in c.findings] for op, c in cells.items() if c.findings}


def assert_scripts_fail_until_fixed(project, cells):
    scripts = []
    for number, cell in enumerate(cell for cell in cells if cell.findings):
        written = project.xpmatrix("repro", "xpmatrix-results", cell.address)
        scripts.append(project.write(f"script{number}.py", written.out))
        failed = project.python(scripts[-1])
        cause = "status -11" if cell.verdict == "crash" else "AssertionError"
        assert (failed.status, cause in failed.err) == (1, True), (written, failed)
    project.library()
    assert {project.python(script).status for script in scripts} == {0}


def test_a_death_that_takes_several_calls_is_a_crash_with_the_shortest_sequence(project):
    changes = [
        "doing('cos', every(2)); doing('sin', every(3)); doing('tan', every(25))",
        "doing('acos', lambda: marks.add('acos'))",
        "doing('cosh', lambda: 'acos' in marks and segfault())",
    ]
    cells = run(project, changes, "acos,cos,sin,sinh,tan,exp")
    assert faults(cells) == {op: [("sequence", "crash")] for op in ("cos", "sin", "tan")}
    counts = {op: [e.times for e in cells[op].findings[0].example.after] for op in faults(cells)}
    assert counts == {"cos": [1], "sin": [2], "tan": [24]}
    assert not any(cell.notes for cell in cells.values())
    later = run(project, changes, "abs,acos,ceil,cosh,tan")
    assert faults(later).keys() == {"cosh", "tan"}
    assert later["tan"].findings == cells["tan"].findings
    assert later["cosh"].findings[0].message.endswith("after 1 earlier call of acos")
    assert_scripts_fail_until_fixed(project, later.values())


def test_a_sequence_is_found_where_the_worker_cannot_fork(project):
    cells = run(project, [THREAD, "doing('cos', every(30))"], "cos")
    assert faults(cells) == {"cos": [("sequence", "crash")]}


def test_a_crash_of_its_own_does_not_hide_one_that_takes_several_calls(project):
    changes = ["count = every(3)", "def cos(x):\n  x.size or segfault(); count(); return np.cos(x)"]
    assert faults(run(project, changes, "cos"))["cos"] == [
        ("empty", "crash"),
        ("sequence", "crash"),
    ]


def test_damage_that_any_later_call_meets_is_charged_to_the_op_that_did_it(project):
    changes = [
        "doing('acos', lambda: marks.add(1))",
        "doing('add', lambda: marks and segfault())",
    ]
    assert faults(run(project, changes, "acos,add")) == {"acos": [("sequence", "crash")]}
    cells = run(project, ["doing('add', every(2))"], "abs,acos,add")
    assert faults(cells) == {"add": [("sequence", "crash")]}
    assert not any(cell.notes for cell in cells.values())


def test_a_death_that_nothing_repeats_is_noted_wherever_it_strikes(project):
    changes = [
        "def once(name, effect):\n  if not os.path.exists(name): open(name, 'w'); effect()",
        "def asarray(x, **kw):\n  np.ndim(x) == 5 and once('a', segfault)\n"
        "  return np.asarray(x, **kw)",
        "def cos(x):\n  once('c', segfault)\n  raise NotImplementedError",
        "doing('sin', lambda: once('s', lambda: time.sleep(600)))",
    ]
    cells = run(project, changes, "abs,cos,sin", "--timeout", 2)
    noted = {op: [(d.topic, d.values["death"]) for d in c.note_data] for op, c in cells.items()}
    crash, hang = [(Topic.FLAKY, "crash")], [(Topic.FLAKY, "hang")]
    assert noted == {"abs": crash, "cos": crash, "sin": hang}
    assert [cell.verdict for cell in cells.values()] == ["pass", "unsupported", "pass"]


LEAKS = [
    "upward = 0x800 if platform.machine() == 'x86_64' else 0x400000",
    "doing('acos', lambda: libm.fesetround(upward))",
    "def flush():\n  env = (ctypes.c_uint32 * 8)(); libm.fegetenv(env)",
    "  word, bits = (7, 0x8040) if platform.machine() == 'x86_64' else (0, 1 << 24)",
    "  env[word] |= bits; libm.fesetenv(env)",
    "doing('abs', flush)",
    "doing('acosh', lambda: os.chdir('/'))",
    "doing('asin', lambda: [os.open(os.devnull, os.O_RDONLY) for _ in range(20)])",
    f"import resource; resource.setrlimit({resource.RLIMIT_NOFILE}, (200, 4000))",
]


@pytest.mark.parametrize("mode", [(), ("--in-process",)], ids=["worker", "in-process"])
def test_leaked_state_is_charged_to_the_op_that_leaked_it(project, mode):
    harmless = [
        "doing('add', lambda: open(os.devnull).close())",
        "files = []",
        "doing('cos', lambda: len(files) < 9 and files.append(open(os.devnull)))",
        f"doing('sin', lambda: marks or (marks.add(1), {THREAD}))",
        "def garbage():\n  cycle = [open(os.devnull)]; cycle.append(cycle)",
        "doing('sign', garbage)" * (not mode),
    ]
    cells = run(project, LEAKS + harmless, "abs,acos,acosh,add,asin,cos,multiply,sign,sin", *mode)
    assert faults(cells) == {
        "abs": [("state-handling-of-subnormals", "wrong")],
        "acos": [("state-rounding-mode", "wrong")],
        "acosh": [("state-working-directory", "wrong")],
        "asin": [("state-descriptors", "wrong")],
    }
    assert "rounding mode" in cells["acos"].findings[0].message
    if not mode:
        assert_scripts_fail_until_fixed(project, cells.values())


def test_a_known_leak_hides_no_other_from_the_gate(project):
    def gate(*options):
        return project.xpmatrix("gate", "xpmatrix-results", "--baseline", "base.json", *options)

    tools = [
        LEAKS[0],
        "def zeros(shape, **kw):\n  return np.zeros(shape, **kw) + ('zeros' in marks)",
        "def add(x, y):\n  return np.add(x, y) + ('add' in marks)",
    ]
    known = "os.chdir('/'), marks.add('zeros')"
    more = "libm.fesetround(upward), os.open(os.devnull, 0), marks.add('add')"
    checks = ["state-descriptors", "state-later-sums", "state-rounding-mode"]
    run(project, [*tools, f"doing('tan', lambda: ({known}))"], "tan")
    assert (gate("--update").status, gate("--strict").status) == (0, 0)
    before = project.write(
        "before.json", (project.root / "xpmatrix-results/results.json").read_text()
    )
    run(project, [*tools, f"doing('tan', lambda: ({known}, {more}))"], "tan")
    failed = gate()
    assert (failed.status, sorted(re.findall(r"FAIL \S+ (\S+)", failed.out))) == (1, checks)
    assert (gate("--update").status, gate("--strict").status) == (0, 0)
    before.replace(project.root / "xpmatrix-results/results.json")
    mended = gate("--strict")
    assert (mended.status, sorted(re.findall(r"stale \S+ (\S+)", mended.out))) == (1, checks)
    assert gate().status == 0


def test_state_that_has_no_name_spoils_no_later_cell(project):
    changes = [
        "doing('abs', lambda: marks.add('narrow')); doing('acos', lambda: marks.add('off'))",
        "def zeros(shape, dtype=None, **kw):",
        "  return np.zeros(shape, dtype or ('float32' if 'narrow' in marks else None), **kw)",
        "def cos(x):\n  return np.cos(x) + np.float32('off' in marks)",
        "doing('cosh', lambda: marks.add('shut')); doing('sin', lambda: 1 / ('shut' not in marks))",
    ]
    cells = run(project, changes, "abs,acos,cos,cosh,sin,zeros")
    assert faults(cells) == {"abs": [("state-later-zeros", "wrong")]}
    after = {op: data.values for op, cell in cells.items() for data in cell.note_data}
    assert after == {"cos": {"after": "acos"}, "sin": {"after": "cosh"}}
    assert_scripts_fail_until_fixed(project, cells.values())


HANGING = """
def __getattr__(name):
    found = getattr(np, name)
    plain = name == 'asarray' or name.startswith('_') or isinstance(found, type)
    return found if plain or name == 'argmax' else lambda *args, **kwargs: time.sleep(600)
"""


def test_a_backend_that_hangs_everywhere_ends_the_run(project):
    project.library(TOOLS + HANGING)
    finished = project.xpmatrix(*RUN, "--op", "a*", "--timeout", 1, "--jobs", 2)
    said = "xpmatrix: the backend mylib hangs everywhere"
    assert (finished.status, said in finished.err) == (3, True), finished


def test_it_ends_plain_pytest_too(project):
    project.library(TOOLS + HANGING)
    project.write("pyproject.toml", "[tool.xpmatrix]\ntimeout = 1")
    options = ("--xpm-backend=mylib", "--xpm-op=a*", "--xpm-profile=quick")
    finished = project.python("-m", "pytest", "--pyargs", "xpmatrix_suites.math", *options)
    assert (finished.status, "mylib hangs everywhere" in finished.out) == (3, True), finished


def test_ops_that_hang_do_not_end_the_run(project):
    changes = [f"doing({op!r}, lambda: time.sleep(600))" for op in ("multiply", "reshape")]
    cells = run(project, changes, "multiply,sin", "--timeout", 1)
    assert [cell.verdict for cell in cells.values()] == ["hang", "pass"]


def test_a_hang_at_import_obeys_the_limit_that_it_names(project, monkeypatch):
    monkeypatch.setattr(processes, "_LEAST_SECONDS_TO_LOAD", 0)
    project.library("import time; time.sleep(600)")
    child = processes.ChildProcess(Launch("mylib", folders=(".",)), None, 0.25)
    with pytest.raises(processes.LaunchError, match=r"import did not end within 1\.5 s"):
        child.request(None)


def test_a_segfault_at_start_up_is_told_in_words(project):
    project.library(TOOLS + "doing('asarray', segfault)")
    finished = project.xpmatrix(*RUN, "--op", "cos")
    assert (finished.status, "died of SIGSEGV when asked" in finished.err) == (2, True)


def test_a_dtype_that_kills_asarray_is_a_crash_and_a_result_of_no_number_is_wrong(project):
    changes = [
        "def asarray(x, dtype=None, **kw):",
        "  return segfault() if dtype == np.int16 else np.asarray(x, dtype, **kw)",
        "def cos(x):\n  return np.zeros(x.shape, 'V4')",
        "def sin(x):\n  return np.zeros(x.shape, 'f4,i4')",
        "def tan(x):\n  return np.zeros(x.shape, 'T')",
    ]
    cells = run(project, changes, "abs,sign,cos,sin,tan", dtypes="int16,float32")
    red = {key: cell.verdict for key, cell in cells.items() if cell.verdict != "pass"}
    crashed = {(op, "int16"): "crash" for op in ("abs", "sign")}
    assert red == crashed | {(op, "float32"): "wrong" for op in ("cos", "sin", "tan")}
    assert len({cells[key].findings[0].bug for key in crashed}) == 1
    assert cells["abs", "int16"].findings[0].example.text.startswith("asarray(int16(")
    named = [cells[op, "float32"].findings[0].message.split()[1] for op in ("cos", "sin", "tan")]
    assert named == ["void32", "void64", "StringDType128"]
    assert_scripts_fail_until_fixed(project, [cells["abs", "int16"]])


HELPERS = """
def helper():
    if not (pid := os.fork()):
        os.setsid()
        time.sleep(600)
        os._exit(0)
    with open("helpers", "a") as file:
        print(pid, file=file)
helper()
"""


def living_helpers(project):
    pids = map(int, (project.root / "helpers").read_text().split())
    return [p for p in pids if psutil.pid_exists(p) and psutil.Process(p).status() != "zombie"]


@pytest.mark.parametrize("thread", ["", THREAD], ids=["forked", "restarted"])
def test_a_helper_hides_no_crash_and_ends_with_the_run(project, thread):
    dying = "def cos(x):\n  x.shape == () and np.isnan(x) and (helper(), segfault())\n"
    cells = run(project, [HELPERS, thread, dying + "  return np.cos(x)"], "cos")
    assert cells["cos"].verdict == "crash"
    assert living_helpers(project) == []


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_helpers_end_with_a_run_that_is_stopped(project, stop):
    stall = "doing('cos', lambda: (helper(), open('stalled', 'w'), time.sleep(600)))"
    project.library(TOOLS + HELPERS + stall)
    process = project.start("-m", "xpmatrix", *RUN, "--op", "cos")
    while not (project.root / "stalled").exists():
        assert process.poll() is None, process.communicate()
        time.sleep(0.05)
    helpers = [*map(psutil.Process, living_helpers(project))]
    process.send_signal(stop)
    process.communicate(timeout=120)
    psutil.wait_procs(helpers, timeout=10)
    assert (len(helpers), living_helpers(project)) == (2, [])
