import json
import shutil

import pytest

from mvgraph.cli.report import main

AWKWARD = ["<script>alert(1)</script>", r"$\nonsense_{$", "_a_b & c"]


def failure(capsys, command):
    with pytest.raises(SystemExit, match="1"):
        command()
    (line,) = capsys.readouterr().err.splitlines()
    return line


def test_names_stay_text_in_tables(job, report):
    job("=1+1", "<script>", acc=[0.5])
    job("[x]|*y*\n100%", "a_b & c", acc=[0.5])

    page = report()

    assert "<script>" not in page.html
    assert "&lt;script&gt;" in page.html
    latex, markdown = page.text("classification-acc.tex"), page.text("classification-acc.md")
    assert r"Method & \textless{}script\textgreater{} & a\_b \& c \\" in latex
    assert r"{[}x]\textbar{}{*}y{*} 100\% & -- & 50.00 \\" in latex
    assert r"| Method | &lt;script&gt; | a\_b &amp; c |" in markdown
    assert r"| \[x\]\|\*y\* 100% |" in markdown
    assert page.rows("classification-acc")[1][0] == "'=1+1"


def test_names_stay_text_in_figures(job, details, report):
    details(job(acc=[0.5]), classes=AWKWARD)
    _, confusion, tsne = report(inspect=1).figures.values()
    assert set(AWKWARD) <= set(confusion) & set(tsne)


def test_file_names_are_safe_and_distinct(job, report):
    job("m", "../A", sweep="k", acc=[0.1])
    job("m", "a", sweep="k", acc=[0.2])
    page = report()
    assert page.rows("m-on-a-sweep-k")[1][1] == "10.0000"
    assert page.rows("m-on-a-sweep-k-2")[1][1] == "20.0000"


def test_new_report_replaces_only_the_old_reports_files(job, report):
    old = job(task="clustering", acc=[0.5])
    tables = report().folder / "tables"
    (tables / "mine.csv").write_text("mine")
    shutil.rmtree(old)
    job(acc=[0.5])

    report()

    assert not list(tables.glob("clustering*"))
    assert (tables / "classification-acc.csv").exists()
    assert (tables / "mine.csv").read_text() == "mine"


def test_someone_elses_page_is_not_overwritten(job, report, tmp_path, capsys):
    job(acc=[0.5])
    page = tmp_path / "report" / "index.html"
    page.parent.mkdir()
    page.write_text("mine")
    assert "is not from an earlier report" in failure(capsys, report)
    assert list(page.parent.iterdir()) == [page]
    assert page.read_text() == "mine"


@pytest.mark.parametrize(
    "damage",
    [
        "{",
        "[]",
        "{}",
        {"format": 3},
        {"task": "regression"},
        {"runs": []},
        {"runs": [3]},
        {"runs": [{"seed": 0, "acc": "high"}]},
        {"settings": [1]},
    ],
)
def test_damaged_job_is_named_and_left_out(job, report, capsys, damage):
    job("sound", acc=[0.5])
    path = job("damaged", acc=[0.5]) / "metrics.json"
    is_text = isinstance(damage, str)
    path.write_text(damage if is_text else json.dumps(json.loads(path.read_text()) | damage))

    page = report()

    (warning,) = capsys.readouterr().err.splitlines()
    assert warning.startswith(f"warning: {path} ")
    assert str(path) in page.html
    assert page.rows("classification-acc")[1:] == [["sound", "50.0000"]]


def test_errors_take_one_line(job, report, runs, tmp_path, capsys):
    assert "is not a folder" in failure(capsys, lambda: main([str(runs / "typo")]))
    assert "No usable runs" in failure(capsys, report)
    job(acc=[0.5])
    (tmp_path / "report").write_text("a file, where a folder is needed")
    assert str(tmp_path / "report") in failure(capsys, report)


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")
def test_page_in_a_browser(job, details, report, tmp_path):
    sync_api = pytest.importorskip("playwright.sync_api")
    for first, second in [(0, 0), (0, 1), (1, 0), (1, 1)]:
        settings = {"model.lambda1": first, "model.lambda2": second}
        job(data=AWKWARD[0], settings=settings, sweep="lambdas", acc=[0.5, 0.6 + first / 10])
    details(job(data=AWKWARD[0], acc=[0.9]), classes=AWKWARD)
    folder = report(inspect=1).folder
    alone = tmp_path / "alone.html"
    shutil.copy(folder / "index.html", alone)

    with sync_api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 700, "height": 900})
        requests, complaints = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(alone.as_uri())

        assert [url for url in requests if not url.startswith("data:")] == [alone.as_uri()]
        assert complaints == []
        assert page.locator("script").count() == 0
        assert page.get_by_role("cell", name=AWKWARD[0]).first.is_visible()
        assert page.get_by_alt_text("model.lambda1 by model.lambda2").is_visible()
        assert page.evaluate("[...document.images].map(i => i.naturalWidth > 0)") == [True] * 4
        assert page.evaluate("document.documentElement.scrollWidth") <= 700
        links = [
            link.get_attribute("href") for link in page.locator("figcaption a, .downloads a").all()
        ]

    assert sorted(folder / link for link in links) == sorted(folder.glob("*/*"))
    assert all(path.read_bytes().startswith(b"%PDF") for path in folder.glob("figures/*"))
