import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from report_samples import RUN, SPELLED_OUT, hostile, rendered, timing, with_one_new


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "these tests need chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"])


@pytest.fixture
def report(campaign):
    return with_one_new(campaign(*RUN)[1])


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a report's page. It may log nothing, and ask for nothing but itself."""
    file, events, pages = tmp_path / "report.html", [], []

    def open_page(report, fragment="", **options):
        file.write_text(rendered(tmp_path, report, "html"), encoding="utf-8")
        pages.append(page := browser.new_page(offline=True, **options))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: events.append(str(what)))
        page.on("request", lambda request: events.append(request.url.partition("#")[0]))
        page.goto(file.as_uri() + fragment)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert set(events) == {file.as_uri()}


def shown(page):
    return [finding.get_attribute("id") for finding in page.locator(".finding:visible").all()]


def test_filter_open_and_follow_a_link(report, visit):
    ids = [finding["id"] for finding in report["findings"]]
    page = visit(report)
    expect(page.locator("h1")).to_have_text(f"{len(ids)} bugs found, 1 new")
    expect(page.locator("#matrix")).to_be_in_viewport(ratio=1)
    assert shown(page) == ids
    page.get_by_label("State").select_option("known")
    assert shown(page) == ids[1:]
    page.get_by_label("Search the findings").fill(ids[1].upper())
    assert shown(page) == [ids[1]]
    expect(page.locator("output")).to_have_text(f"1 of {len(ids)}")

    finding = page.locator(".finding:visible")
    expect(finding.locator(".reproducer")).to_be_hidden()
    finding.locator(".title").click()
    expect(finding.locator(".reproducer")).to_be_visible()
    finding.locator(".permalink").click()
    assert f"#{ids[1]}?" in page.url
    expect(finding.locator(".reproducer")).to_be_visible()

    linked = visit(report, f"#{ids[-1]}")
    expect(linked.locator(".finding[open]")).to_have_id(ids[-1])
    expect(linked.locator(".finding[open] .title")).to_be_in_viewport()
    page.evaluate("id => { location.hash = id }", ids[0])  # a link to a finding that the filters hide
    expect(page.locator(f"[id='{ids[0]}'] .reproducer")).to_be_visible()


def test_a_cell_of_the_matrix_leads_to_its_findings(report, visit):
    page = visit(report)
    page.locator('a.cell[data-op="put_along_axis"]').click()
    assert shown(page) == [one["id"] for one in report["findings"] if one["op"] == "put_along_axis"] != []
    page.get_by_role("button", name="Clear").click()
    assert len(shown(page)) == len(report["findings"])


def test_wrong_cells_are_marked_and_the_script_is_copied(report, visit):
    finding = report["findings"][0]
    expected = {"dtype": "int64", "shape": [2, 1, 2], "values": [[[1, 2]], [[3, 4]]]}
    finding.update(expected=expected, actual=expected | {"values": [[[1, 2]], [[9, 4]]]}, wrong=[2])
    finding["case"]["data"] = {"dtype": "float32", "shape": [9000], "file": "arrays/large.npy"}
    finding["link"] = "https://example.org/issues/1"
    page = visit(report, f"#{finding['id']}", permissions=["clipboard-read", "clipboard-write"])
    opened = page.locator(".finding[open]")
    expect(opened.locator("td.wrong")).to_have_text(["9"])
    expect(opened.locator("td.right")).to_have_text(["3"])
    expect(opened).to_contain_text("arrays/large.npy")
    expect(opened.locator("dd a")).to_have_attribute("href", finding["link"])
    copied = []
    for button in opened.get_by_role("button").all():
        button.click()
        expect(button).to_have_text("Copied")
        copied.append(page.evaluate("navigator.clipboard.readText()"))
    script, bug_report, link = copied
    assert (script, link) == (finding["script"], page.url)
    assert bug_report.startswith("## ") and script.strip() in bug_report and "**Expected:**" in bug_report
    expect(opened.get_by_role("button").first).to_have_text("Copy the script")


def test_the_address_keeps_the_filters_and_the_open_finding_through_reload_and_back(report, visit):
    ids = [finding["id"] for finding in report["findings"]]
    page = visit(report)
    page.get_by_label("State").select_option("known")
    page.locator(".finding:visible summary").first.focus()
    page.keyboard.press("Enter")
    page.reload()
    expect(page.locator(".finding[open]")).to_have_id(ids[1])
    assert (shown(page), page.get_by_label("State").input_value()) == (ids[1:], "known")
    page.go_back()
    expect(page.locator(".finding[open]")).to_have_count(0)
    assert shown(page) == ids[1:]
    page.go_back()
    expect(page.get_by_label("State")).to_have_value("")
    assert shown(page) == ids


def test_a_crash_in_a_gradient_is_found_under_both_kinds_and_by_its_message(report, visit):
    crash = {"kind": "gradient", "pass": "backward", "symptom": "wrong", "actual": None, "expected": None}
    report["findings"][0].update(crash, message="the process died: Bus error", flaky=False)
    page, identity = visit(report), report["findings"][0]["id"]
    for kind in ("crash", "gradient"):
        page.get_by_label("Kind").select_option(kind)
        assert identity in shown(page)
    page.get_by_label("Severity").select_option("crash")
    page.get_by_label("Search the findings").fill("bus error")
    assert shown(page) == [identity]
    expect(page.locator(".finding:visible")).to_contain_text("a gradient or an error")


def test_the_behaviours_narrow_to_some_backends_and_are_one_stop_for_tab(report, visit):
    page = visit(report)
    rows = page.locator("#behaviour-table .input:visible").count()
    expect(page.locator(".chip[tabindex='0']")).to_have_count(1)
    page.locator(".chip[tabindex='0']").focus()
    before = page.locator(".chip:focus").get_attribute("popovertarget")
    page.keyboard.press("ArrowRight")
    assert page.locator(".chip:focus").get_attribute("popovertarget") != before
    page.locator("#columns").get_by_label("torch").uncheck()
    page.reload()
    expect(page.locator("#behaviour-table thead th:visible")).to_contain_text(["numpy"])
    assert page.locator("#behaviour-table .input:visible").count() < rows


def test_behaviours_and_coverage(report, visit):
    gather = next(result for result in report["results"] if result["api"] == "torch.gather")
    report["results"] += [gather | {"device": "cuda"}, gather | {"mode": "compiled"}]
    page = visit(report)
    expect(page.locator("#behaviour-table thead th")).to_contain_text(["torch", "numpy", "cuda", "compiled"])
    row = page.locator("#behaviour-table tr", has_text="index past the end").filter(has_text="take_along_dim")
    expect(row.locator("td").first.locator(".chip")).to_have_text(["raises", "wraps"])
    row.get_by_role("button", name="wraps").click()
    expect(page.locator(":popover-open pre")).to_have_text(["data [10., 20., 30.] indices [4]", "[20.]"])
    page.keyboard.press("Escape")
    expect(page.locator("tr.alike").first).to_be_hidden()
    page.get_by_label("Also show").check()
    expect(page.locator("tr.alike").first).to_be_visible()

    page.locator("#coverage > details > summary").first.click()
    api = page.locator("#coverage .api", has_text="torch.gather").first
    api.locator("summary").click()
    expect(api.get_by_text(f"duplicate_index {gather['features']['duplicate_index']},")).to_be_visible()
    expect(api.locator(".unreached", has_text="batch_dims")).to_be_visible()


def test_bars_are_in_proportion_to_the_times(visit):
    page = visit({"format": 1, "timings": [timing("torch", 4e-3), timing("jax", 1e-3), timing("tvm", 0, skipped="no")]})
    expect(page.locator(".timing b")).to_have_text(["1.00 ms", "4.00 ms"])
    short, long = (bar.bounding_box()["width"] for bar in page.locator(".track i").all())
    assert long / short == pytest.approx(4, rel=0.02)
    expect(page.locator(".skipped")).to_have_text("tvm 1.0: no")
    expect(page.locator(".ratio")).to_have_text(["best", "4.0x"])
    close = visit({"format": 1, "timings": [timing("torch", 1.1e-3), timing("jax", 1e-3), timing("tvm", 2e-3)]})
    expect(close.locator(".ratio")).to_have_text(["tie", "tie", "2.0x"])


def test_hostile_text_stays_text(report, visit):
    page = visit(hostile(report))
    page.locator(".finding .permalink").first.click()
    expect(page.locator(".finding[open] .message")).to_contain_text("</script><img src=x onerror=alert(1)>")
    expect(page.locator(".finding[open] .message")).to_contain_text(SPELLED_OUT)
    assert [page.locator(selector).count() for selector in ("script", "img", "a:not([href^='#'])")] == [1, 0, 0]


def test_a_phone_in_the_dark(report, visit):
    report["results"] += [report["results"][0] | {"backend": f"framework{number}"} for number in range(10)]
    report["timings"] = [timing()]
    page = visit(report, viewport={"width": 360, "height": 740}, color_scheme="dark")
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator("#matrix").evaluate("table => table.parentElement.scrollWidth") <= 360
    dark = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="light")
    expect(page.locator("body")).not_to_have_css("background-color", dark)
