"""The ablation table: a row for each combination of switches, and columns for each data set."""

from collections.abc import Sequence

from mvgraph.report.names import COMPONENTS, data_name, qualified, score_name
from mvgraph.report.results import Result, headline_scores, scores_of, seeds_caption
from mvgraph.report.sweep_results import Sweep
from mvgraph.report.tables import MISSING, OFF, ON, Cell, Table, number, with_places

ABLATION_SCORES = ("acc", "f1", "nmi", "ari", "val_acc")

State = tuple[bool, ...]  # whether each switch is on


def build_ablation_table(sweeps: Sequence[Sweep]) -> Table:
    """Tabulate one method's `sweeps`, which have the same switches."""
    method, results = sweeps[0].method, [result for sweep in sweeps for result in sweep.results]
    switches = [key for key in COMPONENTS if key in sweeps[0].switches]
    switches += [key for key in sweeps[0].switches if key not in COMPONENTS]

    def get_state(result: Result) -> State:
        return tuple(map(bool, result.pick(switches).values()))

    states = _sort_states(set(map(get_state, results)))
    row_names = {get_state(result): result.row for result in results if result.row}
    columns: list[tuple[str, Sequence[Cell]]] = []
    if method.variant:
        columns.append(("variant", [method.variant] * len(states)))
    if row_names:
        columns.append(("sweep.row", [row_names.get(state, MISSING) for state in states]))
    for index, switch in enumerate(switches):
        name = COMPONENTS.get(switch, switch.removeprefix("model."))
        columns.append((name, [ON if state[index] else OFF for state in states]))
    for sweep in sweeps:
        for group in sweep.slices(*switches):
            by_state = {get_state(result): result for result in group}
            name = qualified(data_name(group[0].data), group[0].pick(sweep.others(*switches)))
            scores = [score for score in scores_of(group) if score in ABLATION_SCORES]
            for score in scores or headline_scores(group):
                cells = with_places([number(by_state.get(state), score) for state in states])
                columns.append((f"{name} {score_name(score)}", cells))
    return Table(
        f"Ablation of {method.name}",
        f"Each component is on ({ON}) or off ({OFF}). {seeds_caption(results)}",
        columns,
    )


def _sort_states(states: set[State]) -> list[State]:
    """Order rows as the papers do, with the full model last."""
    if all(state.count(False) <= 1 for state in states):  # GMVC's Table 3 removes one at a time.
        return sorted(states)
    return sorted(states, key=lambda state: state[::-1])  # MV-SupGCN's Table 4 accumulates them.
