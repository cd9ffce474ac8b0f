from backend_reports import assert_reproduces, finding_with, new_findings


def test_a_blind_run_finds_a_wrong_gradient(campaign, python_of):
    folder, report = campaign("-b", "mlx", "--api", "mlx.core.put_along_axis", "--cases", 300)
    assert new_findings(report) == []
    finding = finding_with(report, "mlx.core.put_along_axis", "duplicate_index", phase="backward")
    assert_reproduces(python_of("mlx"), folder, finding)


def test_vmap_runs_with_no_false_alarm(campaign):
    _, report = campaign("-b", "mlx", "--mode", "vmap", "--api", "mlx.core.take_along_axis", "--cases", 100)
    assert new_findings(report) == [] and report["results"][0]["gradients"] > 0
