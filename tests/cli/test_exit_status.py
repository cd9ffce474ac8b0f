"""What the exit status and the report's folder say after something went wrong around a run."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from conftest import ROOT
from runs import family, stored, wait_for

ONE = ("-b", "numpy", "--api", "take_along_axis", "--cases", "30")
TWO = (*ONE, "--api", "numpy.take", "-j", "1")
WRONG = "import numpy\nnative = numpy.take_along_axis\nnumpy.take_along_axis = lambda *given: native(*given)[..., None]"
STUCK = "import pathlib, time\npathlib.Path('stuck').touch()\nwhile pathlib.Path('stuck').exists(): time.sleep(0.1)"


@pytest.fixture
def here(tmp_path):
    """Options that run a command in `tmp_path`, with two plugins at hand."""
    (tmp_path / "wrong.py").write_text(WRONG)
    (tmp_path / "stuck.py").write_text(STUCK)
    variables = {"PYTHONPATH": str(tmp_path), "TMPDIR": str(tmp_path), "XCHECK_TEST_RUN": str(tmp_path)}
    return {"cwd": tmp_path, "env": os.environ | variables}


def start(*arguments, **options):
    return subprocess.Popen([sys.executable, "-m", "xcheck", *map(str, arguments)], **options)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def edit(folder, change):
    report = stored(folder)
    change(report)
    (folder / "report.json").write_text(json.dumps(report))


def test_a_resumed_run_keeps_its_baseline_and_its_strictness(xcheck, here, tmp_path):
    run, resume = ("run", *ONE, "--import=wrong"), ("run", "--resume", "--import=wrong", "--out")
    update = ("--baseline", "known.toml", "--update-baseline")
    xcheck(*run, *update, "--out", "updating", **here, status=0)
    assert "--update-baseline again" in xcheck(*resume, "updating", **here, status=2).stderr
    assert "needs --baseline" in xcheck(*resume, "updating", "--update-baseline", **here, status=2).stderr
    xcheck(*run, "--baseline", "known.toml", "--out", "lax", **here, status=0)
    xcheck(*resume, ".", cwd=tmp_path / "lax", env=here["env"], status=0)
    xcheck(*resume, "lax", "--strict", **here, status=1)
    xcheck(*resume, "lax", **here, status=1)


@pytest.mark.parametrize(
    ("command", "how"), [("run", signal.SIGKILL), ("run", signal.SIGTERM), ("bench", signal.SIGKILL)]
)
def test_a_run_stopped_at_its_start_leaves_no_earlier_verdict(xcheck, campaign, here, tmp_path, command, how):
    out = shutil.copytree(campaign(*ONE)[0], tmp_path / "out")
    run = start(command, "-b", "numpy", "--import=stuck", "--out", out, "--overwrite", **here)
    wait_for((tmp_path / "stuck").exists)
    run.send_signal(how)
    run.wait()
    (tmp_path / "stuck").unlink()
    assert "Not finished" in xcheck("report", out, status=0).stdout and not stored(out)["results"]
    assert all("Not finished" in one.read_text() for one in out.glob("[!.]*") if one.name != "report.json")


def test_a_mistake_that_shows_late_leaves_everything_as_it_was(xcheck, here, tmp_path):
    xcheck("run", *ONE, "--import=wrong", **here, status=1)
    out, before = (tmp_path / "reports" / "latest").resolve(), contents(tmp_path / "reports")
    for mistake in (
        ("run", *ONE, "--import=no_such_plugin"),
        ("run", *ONE, "--device=cuda", "--overwrite", "--out", out),
        ("bench", "-b", "numpy", "--import=no_such_plugin", "--overwrite", "--out", out),
    ):
        xcheck(*mistake, **here, status=2)
        assert contents(tmp_path / "reports") == before and (tmp_path / "reports" / "latest").resolve() == out


def test_an_empty_shard_passes_and_merges(xcheck, campaign, tmp_path):
    shards = [campaign(*TWO, "--shard", f"{number}/3")[0] for number in (1, 2)]
    xcheck("run", *TWO, "--shard", "3/3", "--out", tmp_path / "empty", status=0)
    assert 'errors="0"' in (tmp_path / "empty" / "junit.xml").read_text()
    xcheck("merge", *shards, tmp_path / "empty", "--out", tmp_path / "all", status=0)
    assert stored(tmp_path / "all")["complete"] and len(stored(tmp_path / "all")["results"]) == 2


def test_shards_of_different_campaigns_are_not_merged(xcheck, campaign, tmp_path):
    from xcheck import UsageError
    from xcheck.report.folder import read_report
    from xcheck.results.merge import merge

    first, second = (campaign(*TWO, "--shard", f"{number}/3")[0] for number in (1, 2))
    others = {"backends": ["torch"], "ops": ["take"], "apis": [], "imports": ["x"], "device": "all", "mode": "all"}
    for name, value in (others | {"size": "small", "cases": None, "time": 5, "units": 9}).items():
        other = read_report(second)
        other.settings[name] = value
        with pytest.raises(UsageError, match=f"differ in {'the number' if name == 'units' else name}"):
            merge([read_report(first), other])
    newer = shutil.copytree(second, tmp_path / "newer")
    edit(newer, lambda report: report["results"][0].update(version="99"))
    assert "version of backend 1, numpy" in xcheck("merge", first, newer, cwd=tmp_path, status=2).stderr


@pytest.mark.parametrize("closing", ["pipe", "descriptors"])
def test_a_closed_output_changes_neither_the_status_nor_the_files(here, tmp_path, closing):
    reader, writer = os.pipe()
    os.close(reader)
    closed = {"stdout": writer, "stderr": writer} if closing == "pipe" else {"preexec_fn": lambda: os.closerange(0, 3)}
    update = ("--baseline", "known.toml", "--update-baseline")
    assert start("run", *ONE, "--import=wrong", *update, "--out", "out", **here, **closed).wait() == 0
    assert "take_along_axis" in (tmp_path / "known.toml").read_text() and stored(tmp_path / "out")["complete"]
    statuses = {("--help",): 0, ("report", "out", "--format=json"): 0, ("replay", "out", "--import=wrong"): 1}
    for arguments, status in (statuses | {("run", "--nonsense"): 2}).items():
        assert start(*arguments, **here, **closed).wait() == status
    os.close(writer)


def test_output_lost_to_a_full_disk_is_an_error():
    with Path("/dev/full").open("w") as full:
        run = start("spec", "take", stdout=full, stderr=subprocess.PIPE, text=True)
    assert "cannot write the output" in run.communicate()[1] and run.returncode == 2


@pytest.mark.parametrize(
    ("error", "lanes"), [("KeyError(1)", 1), ("EOFError()", 1), ("BrokenPipeError(32, 'x')", 1), ("KeyError(1)", 2)]
)
def test_an_internal_error_is_status_2_with_its_details_in_a_file(here, tmp_path, error, lanes):
    bug = f"def rounds(self):\n    raise {error}\nSearch.rounds = rounds\n"
    main = "if __name__ == '__main__':\n    main()"
    imports = "from xcheck.search.loop import Search\nfrom xcheck.cli import main\n"
    (tmp_path / "buggy.py").write_text(imports + bug + main)
    command = [sys.executable, "buggy.py", "run", *TWO, f"-j{lanes}"]
    done = subprocess.run(command, capture_output=True, text=True, **here)
    assert done.returncode == 2 and error.partition("(")[0] in done.stderr and "Traceback" not in done.stderr
    assert "buggy.py" in Path(re.search(r"are in (.*)", done.stderr)[1]).read_text()


def test_a_broken_third_party_dialect_stops_only_its_own_backend(xcheck, here, tmp_path):
    package = shutil.copytree(ROOT / "examples" / "third_party_backend" / "xcheck_lists", tmp_path / "xcheck_lists")
    (package / "dialect.toml").write_text((package / "dialect.toml").read_text().replace("ranks", "rnaks", 1))
    (tmp_path / "lists-1.dist-info").mkdir()
    (tmp_path / "lists-1.dist-info" / "METADATA").write_text("Name: lists\nVersion: 1\n")
    (tmp_path / "lists-1.dist-info" / "entry_points.txt").write_text("[xcheck.backends]\nlists = xcheck_lists\n")
    here["env"]["XDG_CACHE_HOME"] = str(tmp_path)
    for arguments in (("spec", "take"), ("run", "--api", "numpy.take", "--cases", "30")):
        assert xcheck(*arguments, **here, status=0).stderr.count("backend 'lists' is left out") == 1
    xcheck("run", *ONE, **here, status=0)
    assert "lists" in xcheck("backends", **here, status=0).stdout
    assert "rnaks" in xcheck("run", "-b", "lists", **here, status=2).stderr


def offer(index, version):
    """A package index in a folder, with an empty stand-in for one release of NumPy."""
    (index / "numpy").mkdir(parents=True)
    name, about = f"numpy-{version}-py3-none-any.whl", f"numpy-{version}.dist-info"
    with zipfile.ZipFile(index / "numpy" / name, "w") as wheel:
        wheel.writestr(f"{about}/METADATA", f"Metadata-Version: 2.1\nName: numpy\nVersion: {version}\n")
        wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{about}/RECORD", "")
    (index / "numpy" / "index.html").write_text(f'<a href="{name}">{name}</a>')
    return index.as_uri()


@pytest.fixture
def indexes(here, tmp_path):
    """The environment of a machine whose pip has two indexes, each with a release of its own."""
    env = {name: value for name, value in here["env"].items() if not name.startswith(("UV_", "PIP_"))}
    return env | {
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
        "PIP_INDEX_URL": offer(tmp_path / "main", "0.1"),
        "PIP_EXTRA_INDEX_URL": offer(tmp_path / "extra", "0.2"),
        "PIP_FIND_LINKS": "",
    }


def test_a_release_may_be_on_either_of_pip_s_indexes(xcheck, indexes):
    xcheck("backends", "--install", "numpy@0.1", "--install", "numpy@0.2", env=indexes, status=0)


def test_a_killed_install_leaves_no_process_and_can_be_tried_again(xcheck, indexes, tmp_path):
    install = ("backends", "--install", "numpy@0.2")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        stalled = {"PIP_EXTRA_INDEX_URL": f"http://127.0.0.1:{silent.getsockname()[1]}", "UV_HTTP_TIMEOUT": "900"}
        run = start(*install, env=indexes | stalled | {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"})
        silent.settimeout(180)
        with silent.accept()[0]:
            run.kill()
            run.wait()
            wait_for(lambda: not family(tmp_path))
    xcheck(*install, env=indexes, status=0)
