"""Interruptions, kills, and the ways of spreading a campaign."""

import json
import os
import resource
import signal
import subprocess
import sys
import time

import pytest
from runs import family, stored, wait_for

APIS = ("paddle.take", "paddle.gather", "paddle.index_sample", "paddle.scatter_nd_add")
CAMPAIGN = ("-b", "paddle", *(part for api in APIS for part in ("--api", api)), "--cases", "300", "--seed", "3")
ENDLESS = ("-b", "paddle", "--api", "paddle.take", "--api", "paddle.gather", "--time", "600")


def start(folder, *arguments, **options):
    command = [sys.executable, "-m", "xcheck", "run", *arguments, "--out", str(folder)]
    env = os.environ | {"XCHECK_TEST_RUN": str(folder)}
    return subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)


def outcome(report):
    findings = sorted((one["id"], json.dumps(one["case"])) for one in report["findings"])
    return findings, {one["api"]: (one["cases"], one["features"]) for one in report["results"]}


@pytest.fixture(scope="module")
def reference(campaign):
    findings, counts = outcome(campaign(*CAMPAIGN, "-j", "1")[1])
    assert len(findings) >= 3
    return findings, counts


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_keeps_its_findings_and_leaves_no_process(tmp_path, xcheck, how):
    # A shell that starts a job in the background has it ignore Ctrl-C.
    run = start(tmp_path, *ENDLESS, "-j", "2", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    seen = wait_for(lambda: stored(tmp_path)["findings"])
    run.send_signal(how)
    output, _ = run.communicate()
    assert run.returncode == (-how if how == signal.SIGKILL else 130) and "Traceback" not in output
    wait_for(lambda: not family(tmp_path))
    report = stored(tmp_path)
    assert not report["complete"] and {one["id"] for one in seen} <= {one["id"] for one in report["findings"]}
    assert "Not finished" in xcheck("report", tmp_path, status=0).stdout


def test_a_full_disk_leaves_a_valid_report(tmp_path):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))

    run = start(tmp_path, *CAMPAIGN, "-j", "1", preexec_fn=limit_files)
    output, _ = run.communicate()
    assert run.returncode == 2 and "cannot write" in output and "Traceback" not in output
    assert stored(tmp_path)["findings"] and not stored(tmp_path)["complete"] and not list(tmp_path.glob(".*.tmp"))
    wait_for(lambda: not family(tmp_path))


def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path, xcheck, reference):
    run = start(tmp_path, *CAMPAIGN, "-j", "1")
    done = wait_for(lambda: [one for one in stored(tmp_path)["results"] if one["complete"]])
    run.kill()
    run.communicate()
    assert "seed" in xcheck("run", "--resume", "--seed", "4", "--out", tmp_path, status=2).stderr
    xcheck("run", "--resume", "--out", tmp_path, status=0)
    assert outcome(stored(tmp_path)) == reference and done[0] in stored(tmp_path)["results"]


def test_lanes_and_merged_shards_give_the_same(tmp_path, campaign, xcheck, reference):
    assert outcome(campaign(*CAMPAIGN, "-j", "2")[1]) == reference
    shards = [campaign(*CAMPAIGN, "-j", "1", "--shard", f"{number}/3")[0] for number in (1, 2, 3)]
    xcheck("merge", *shards, "--out", tmp_path / "all", status=0)
    assert outcome(stored(tmp_path / "all")) == reference
    assert "shard 2/3 is missing" in xcheck("merge", shards[0], shards[2], "--out", tmp_path / "two", status=2).stderr
    assert "more than one" in xcheck("merge", shards[0], shards[0], "--out", tmp_path / "twice", status=2).stderr


def test_a_dask_cluster_gives_the_same_although_a_worker_is_killed(tmp_path, xcheck, reference):
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        run = start(tmp_path / "out", *CAMPAIGN, "--scheduler", cluster.scheduler_address)
        busy = wait_for(lambda: [one.address for one in list(cluster.scheduler.workers.values()) if one.processing])
        os.kill(next(one.pid for one in cluster.workers.values() if one.worker_address == busy[0]), signal.SIGKILL)
        output, _ = run.communicate()
        assert run.returncode == 0, output
        on_gpu = ("run", "-b", "numpy", "--device", "cuda", "--scheduler", cluster.scheduler_address)
        assert "--resources GPU=1" in xcheck(*on_gpu, cwd=tmp_path, status=2).stderr
    assert outcome(stored(tmp_path / "out")) == reference


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_stopping_a_run_stops_its_work_on_a_dask_cluster(tmp_path, how):
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path}
    with LocalCluster(n_workers=1, threads_per_worker=1, processes=False, protocol="tcp://", **options) as cluster:
        (worker,) = cluster.workers.values()
        endless = ("-b", "numpy", "--time", "6000", "--scheduler", cluster.scheduler_address)
        run = start(tmp_path / "out", *endless, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        wait_for(lambda: worker.active_threads)
        run.send_signal(how)
        output, _ = run.communicate()
        assert run.returncode == (130 if how == signal.SIGINT else -how) and "Traceback" not in output
        wait_for(lambda: not worker.active_threads)


def test_workers_killed_from_outside_give_no_finding(tmp_path):
    run = start(tmp_path, "-b", "numpy", "--api", "take_along_axis", "--time", "600", "-j", "1")
    wait_for(lambda: stored(tmp_path)["results"])
    killed = set()

    def next_worker():
        parents = family(tmp_path)
        return [pid for pid, parent in parents.items() if parents.get(parent) == run.pid and pid not in killed]

    for number in range(20):
        (pid, *_) = wait_for(next_worker)
        killed.add(pid)
        time.sleep(0.1)
        subprocess.run(["kill", "-SEGV" if number % 4 == 0 else "-KILL", str(pid)], capture_output=True)
    cases = stored(tmp_path)["results"][0]["cases"]
    wait_for(lambda: stored(tmp_path)["results"][0]["cases"] > cases)
    run.terminate()
    run.communicate()
    assert stored(tmp_path)["findings"] == []


def test_a_worker_has_a_memory_limit():
    import numpy as np

    import xcheck

    def hungry(data, indices):
        return np.ones(8 * 2**30, np.uint8)[:0]

    with pytest.raises(xcheck.Mismatch, match="MemoryError"):
        xcheck.check(hungry, "take", cases=5)
