import pandas as pd
import pytest

from mvgraph.report.published import published_scores
from mvgraph.report.ranks import rank_methods


def test_statistics_of_the_papers_table_3():
    ranking = rank_methods(published_scores()["acc"].unstack("model"))

    assert ranking.mean_ranks.index[:2].tolist() == ["mvsupgcn", "mvtrigcn"]
    assert ranking.mean_ranks["mvsupgcn"] == 1
    # The paper's Eq. 23, with K = 11 and N = 7.
    statistic = 12 * 7 / (11 * 12) * ((ranking.mean_ranks**2).sum() - 11 * 12**2 / 4)
    assert ranking.friedman_statistic == pytest.approx(statistic)
    assert ranking.friedman_p < 1e-5
    assert ranking.critical_difference == pytest.approx(5.71, abs=0.005)
    differs = ranking.nemenyi_p["mvsupgcn"] < 0.05
    assert differs.any()
    assert differs.tolist() == (ranking.mean_ranks - 1 > ranking.critical_difference).tolist()


def test_methods_that_always_tie_do_not_differ():
    ranking = rank_methods(pd.DataFrame({"a": [0.3, 1], "b": [0.1 + 0.2, 1], "c": [0.3, 1]}))
    assert ranking.mean_ranks.tolist() == [2, 2, 2]
    assert ranking.friedman_p == 1


def test_report_ranks_the_methods_that_ran_everywhere(job, report):
    for data in ("x", "y", "z"):
        for model, acc in {"low": 0.1, "$top$": 0.9, "middle": 0.5}.items():
            job(model, data, acc=[acc])
    job("rare", "x", acc=[1.0])

    page = report()

    ranks = [["$top$", "1.0000"], ["middle", "2.0000"], ["low", "3.0000"]]
    assert page.rows("classification-friedman-test")[1:] == ranks
    assert "The statistic is 6.00 and p = 0.05" in page.html
    assert "so omit rare." in page.html
    assert "0.04*" in page.figures["classification-nemenyi-test"]
    assert "$top$ (1.00) " in page.figures["classification-critical-difference"]


def test_float32_noise_ties_and_one_sample_in_a_million_does_not():
    scores = {"a": [0.62893081, 0.50000049], "b": [0.62893084, 0.50000051]}
    ranking = rank_methods(pd.DataFrame(scores | {"c": [0.62893184, 0.50000151]}))
    assert ranking.mean_ranks.to_dict() == {"c": 1, "a": 2.5, "b": 2.5}
