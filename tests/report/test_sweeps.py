from itertools import product

from mvgraph.report.tables import OFF, ON


def test_grid_becomes_a_heat_map_apart_from_other_sweeps(job, report):
    base = {"model.lambda1": 0, "model.lambda2": 0, "graph.k": 5}
    for first, second in product((1, 0), (0, 0.5, 1)):
        settings = base | {"model.lambda1": first, "model.lambda2": second}
        job(settings=settings, sweep="lambdas", acc=[0.5 + first / 100 + second / 5])
    job(settings=base, sweep="k", acc=[0.5])
    job(settings=base | {"graph.k": 9}, sweep="k", acc=[0.4])

    figures = report().figures

    curve, heat_map = figures.values()
    assert "Number of neighbors K" in curve
    assert {"Weight λ₁", "Weight λ₂", "MV-SupGCN (enhanced) on toy", "ACC (%)"} <= set(heat_map)
    assert "70.0 71.0 60.0 61.0 50.0 51.0" in " ".join(heat_map)  # From the top left.


def test_hand_made_sweeps_of_one_key_each_become_curves(job, report):
    for k, sizes in [(5, None), (9, None), (5, [8, 4])]:
        job(settings={"graph.k": k, "model.hidden_sizes": sizes}, acc=[0.5, 0.6])

    figures = report().figures

    assert list(figures) == ["mv-supgcn-on-toy-graph-k", "mv-supgcn-on-toy-model-hidden-sizes"]
    assert {"[8, 4]", "null", "K = 5", "Hidden sizes"} <= set(
        figures["mv-supgcn-on-toy-model-hidden-sizes"]
    )


def test_ablation_has_a_row_for_each_variant_and_a_column_for_each_data_set(job, report):
    for data, n_neighbors, gain in [("ngs", 4, 0), ("acm", 6, 0.05)]:
        for agc, n, acc in [(True, n_neighbors, 0.9), (False, n_neighbors, 0.8), (True, 0, 0.7)]:
            settings = {"model.agc": agc, "model.n_neighbors": n}
            job("gmvc", data, settings, task="clustering", sweep="gmvc_ablation", acc=[acc + gain])

    page = report()

    assert page.html.count("<table>") == 2  # The other is the inventory.
    assert page.rows("ablation-of-gmvc") == [
        ["variant", "AGC", "Neighbors", "ACM ACC (%)", "NGs ACC (%)"],
        ["enhanced", OFF, ON, "85.0000", "80.0000"],
        ["enhanced", ON, OFF, "75.0000", "70.0000"],
        ["enhanced", ON, ON, "95.0000", "90.0000"],
    ]


def test_each_variant_has_its_own_ablation_table_with_row_names(job, report):
    for variant, acc in {"paper": 0.5, "enhanced": 0.9}.items():
        for row, supcon in {"full": True, "none": False}.items():
            job(
                settings={"model.supcon": supcon},
                sweep="ablation",
                variant=variant,
                row=row,
                acc=[acc],
            )

    page = report()

    assert page.rows("ablation-of-mv-supgcn-paper") == [
        ["variant", "sweep.row", "SupCon", "toy ACC (%)"],
        ["paper", "none", OFF, "50.0000"],
        ["paper", "full", ON, "50.0000"],
    ]
    assert page.rows("ablation-of-mv-supgcn-enhanced")[2] == ["enhanced", "full", ON, "90.0000"]


def test_data_sets_are_overlaid_in_one_figure_per_variant(job, report):
    for variant, data, tau in product(("paper", "enhanced"), ("ngs", "$x$"), (0.5, 1)):
        job(data=data, settings={"model.tau": tau}, sweep="tau", variant=variant, acc=[0.9])

    page = report()

    paper, enhanced = page.figures.values()
    assert {"MV-SupGCN (paper)", "NGs", "$x$", "Temperature τ"} <= set(paper)
    assert "MV-SupGCN (enhanced)" in enhanced
    assert (page.folder / "figures/mv-supgcn-paper-on-ngs-sweep-tau-model-tau.pdf").exists()


def test_a_named_sweep_keeps_to_its_own_jobs_and_says_if_their_seeds_differ(job, report):
    cells = [{"model.lambda1": a, "model.lambda2": b} for a, b in product((0, 1), repeat=2)]
    for settings in cells:
        job(settings=settings, sweep="lambdas", acc=[0.5, 0.5])
    job(settings=cells[0], acc=[0.9, 0.9, 0.9])
    job(settings=cells[1], sweep="k", acc=[0.9], first_seed=5)

    page = report()

    (heat_map,) = page.figures.values()
    assert "50.0 50.0 50.0 50.0" in " ".join(heat_map)
    assert "Mean over 2 seeds." in page.html
    assert page.rows("classification-acc")[1][1] == "90.0000"
    assert "same seeds" not in page.html

    job(settings=cells[0], sweep="lambdas", acc=[0.9], first_seed=2)
    assert "Mean over 2 to 3 seeds. Not all have the same seeds" in report().html
