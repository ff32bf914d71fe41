import pytest

from benchmarks.results import PAGE, Page
from mvgraph.report.reading import read_results

PAPER = {"data.label_ratio": 0.05}


def test_best_is_bold_and_second_underlined_in_every_form(job, report):
    job("a", acc=[0.6, 0.8], seconds=[1, 2])
    job("b", acc=[0.9, 0.9], seconds=[5, 5])
    job("c", acc=[0.5, 0.5], seconds=[9, 9])

    page = report()

    assert page.rows("classification-acc")[:2] == [
        ["Method", "toy", "toy std"],
        ["a", "70.0000", "10.0000"],
    ]
    assert "<b>90.00 ± 0.00</b>" in page.html
    assert "<u>70.00 ± 10.00</u>" in page.html
    assert "| b | **90.00 ± 0.00** |\n| c | 50.00 ± 0.00 |" in page.text("classification-acc.md")
    assert r"a & \underline{70.00 $\pm$ 10.00} \\" in page.text("classification-acc.tex")
    assert "| a | **1.50** |" in page.text("classification-seconds-per-run.md")


def test_published_scores_follow_the_paper_variant_and_are_not_ranked(job, report):
    job("mvsupgcn", "ngs", PAPER, variant="enhanced", acc=[0.95])
    job("mvsupgcn", "ngs", PAPER, variant="paper", acc=[0.9])
    job("cogcn", "ngs", PAPER, acc=[0.8])

    page = report()

    assert page.text("classification-acc.md").splitlines()[6:] == [
        "| MV-SupGCN (paper) | measured | <ins>90.00</ins> |",
        "| *MV-SupGCN (paper)* | *published* | *98.32 ± 0.25* |",
        "| MV-SupGCN (enhanced) | measured | **95.00** |",
    ]
    assert r"\textit{published} & \textit{98.32 $\pm$ 0.25}" in page.text("classification-acc.tex")
    assert page.html.count('<tr class="published">') == 2
    assert "ran with" not in page.html


def test_methods_that_did_not_run_are_quoted_only_with_all_published(job, report):
    job("mvsupgcn", "ngs", PAPER, variant="enhanced", acc=[0.9], f1=[0.9])
    assert "published" not in report().text("classification-on-ngs.md")

    page = report("--all-published")

    assert "| *DG-MVL* | *published* | *47.96 ± 2.55* |" in page.text("classification-f1.md")
    assert "| *MV-SupGCN (paper)* | *published* | *98.32" in page.text("classification-on-ngs.md")
    assert page.html.count('<tr class="published">') == 11


def test_other_splits_get_their_own_column_and_no_published_figure(job, report):
    job("mvsupgcn", "ngs", PAPER, variant="paper", acc=[0.9])
    job("mvsupgcn", "ngs", {"data.label_ratio": 0.5}, variant="paper", acc=[0.99])
    header, _, ours, published = report().text("classification-acc.md").splitlines()[2:6]
    assert header.endswith(r"| NGs (data.label\_ratio=0.05) | NGs (data.label\_ratio=0.5) |")
    assert ours.endswith("| 90.00 | 99.00 |")
    assert published.endswith("| *98.32 ± 0.25* | *\N{EN DASH}* |")


def test_one_data_set_gives_one_table_with_a_column_per_metric(job, report):
    job("a", acc=[0.6], f1=[0.5])
    job("b", acc=[0.7], f1=[0.4])

    page = report()

    assert page.table_titles == ["Classification on toy", "Runs in this report"]
    assert page.text("classification-on-toy.md").splitlines()[2::2] == [
        "| Method | ACC (%) | F1 (%) | Seconds |",
        "| a | <ins>60.00</ins> | **50.00** | **2.00** |",
    ]


def test_one_method_gives_one_table_with_a_row_per_data_set(job, report):
    for data in ("ngs", "toy"):
        job("mvsupgcn", data, PAPER, variant="paper", acc=[0.9])

    page = report()

    assert page.table_titles == ["Classification by MV-SupGCN (paper)", "Runs in this report"]
    assert [row[1:4] for row in page.rows("classification-by-mv-supgcn")] == [
        ["Data set", "Source", "ACC (%)"],
        ["NGs", "measured", "90.0000"],
        ["NGs", "published", "98.3200"],
        ["toy", "measured", "90.0000"],
    ]


def test_several_methods_and_data_sets_give_a_table_per_metric(job, report):
    job("a", "x", acc=[0.6])
    job("b", "y", acc=[0.7])
    titles = ["Classification: ACC (%)", "Classification: seconds per run"]
    assert report().table_titles[:-1] == titles


def test_named_sweep_never_stands_for_its_method(job, report):
    job(settings={"graph.k": 5}, acc=[0.6])
    job(settings={"graph.k": 9}, sweep="k", acc=[0.9])
    job("other", sweep="mvsupgcn_paper", acc=[0.7])
    page = report()
    assert page.rows("classification-acc")[1:] == [
        ["MV-SupGCN (enhanced)", "60.0000"],
        ["other", "70.0000"],
    ]
    assert page.rows("mv-supgcn-on-toy-sweep-k")[1] == ["enhanced", "1", "90.0000", "2.0000"]


def test_hand_made_sweep_is_compared_only_through_validation(job, report):
    job("blind", settings={"graph.k": 5}, acc=[0.6])
    job("blind", settings={"graph.k": 9}, acc=[0.9])
    job("validated", settings={"graph.k": 5}, acc=[0.6], val_acc=[0.8])
    job("validated", settings={"graph.k": 9}, acc=[0.9], val_acc=[0.7])

    page = report()

    assert page.rows("classification-acc")[1:] == [["validated", "60.0000"]]
    assert "blind ran with 2 settings on toy and is not compared" in page.html
    assert "the best by val_acc: graph.k=5" in page.html


def test_a_papers_setting_stands_whatever_else_ran(job, report, runs):
    job("dsrl", "ngs", {"graph.k": 5}, sweep="mvsupgcn_paper", acc=[0.6], val_acc=[0.1])
    job("dsrl", "ngs", {"graph.k": 9}, acc=[0.9], val_acc=[0.9])

    page = report()

    assert page.rows("classification-acc")[1:] == [["DSRL", "60.0000"]]
    assert "the tables show that of sweep mvsupgcn_paper" in page.html
    assert page.rows("dsrl-on-ngs")[1][1] == "90.0000"
    results_page = Page(PAGE.read_text(encoding="utf-8"), read_results([runs])[0])
    assert "| 60.00 (1) / *86.44* |" in results_page.render()


def test_the_results_page_names_the_folders_that_it_cannot_choose_between(job, runs):
    first, second = (job("dsrl", "ngs", {"graph.k": k}, acc=[0.6]) for k in (5, 9))
    with pytest.raises(SystemExit, match=f"several settings. Give one of: {first}, {second}"):
        Page("", read_results([runs])[0])


def test_float32_noise_does_not_decide_a_place(job, report):
    for model, acc in {"a": 0.62125003, "b": 0.62124997, "c": 0.5}.items():
        job(model, acc=[acc])
    table = report().text("classification-acc.md")
    assert table.count("**62.12**") == 2
    assert "<ins>50.00</ins>" in table
    assert "One seed each." in table
    assert "deviation" not in table
