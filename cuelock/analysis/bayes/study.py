"""The Bayesian analysis of a study: every group's models, and then the paradigms' means and correlations."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import pandas as pd

from cuelock.analysis.bayes.posterior import comparison_rows, hierarchy_of, pair_rows, posterior_of
from cuelock.analysis.bayes.sampling import ATTEMPTS, Density, Job, Sample, sample
from cuelock.analysis.bayes.scores import density_of, usable_scores
from cuelock.analysis.interface import Comparison, Correlation, Mean
from cuelock.analysis.models.summaries import recovery_summary
from cuelock.analysis.runs import Group
from cuelock.analysis.settings import BayesSettings
from cuelock.data.names import SESSION, in_session
from cuelock.data.tables import Row
from cuelock.processes import OnProgress, process_map, usable_cores
from tasks.errors import TaskError

# With fewer, the spread between participants would come mostly from its prior.
FEWEST_PARTICIPANTS = 5


@dataclass
class BayesianResults:
    """`rows` are (table, row). `tests` are each estimate's task, session, test and draws, for the figures."""

    settings: BayesSettings
    rows: list[tuple[str, Row]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    tests: list[tuple[str, str | None, Mean | Correlation, Sample]] = field(default_factory=list)

    def add(self, table: str, task: str, session: str | None, rows: Iterable[Row]) -> None:
        self.rows += [(table, {"task": task, SESSION: session} | row) for row in rows]

    def converged(self, task: str, session: str | None, name: str, result: Sample) -> bool:
        problem = result.checks["problem"]
        self.add(
            "bayes_diagnostics",
            task,
            session,
            [{"model": name, "converged": int(not problem)} | result.checks],
        )
        if problem:
            self.notes.append(
                f"{in_session(task, session)}: the Bayesian result for {name} is withheld, since after "
                f"{len(ATTEMPTS)} attempts {problem}. More draws (bayes.draws) may help; a model whose "
                "parameters the data cannot tell apart needs narrower priors."
            )
        return not problem


def analyse(
    groups: Sequence[Group],
    comparisons: Sequence[Comparison],
    settings: BayesSettings,
    progress: OnProgress,
    *,
    parallel: bool,
) -> BayesianResults:
    """Fill in each group's `posteriors`, and return the tables' rows."""
    results, large = BayesianResults(settings), list[Group]()
    for group in groups:
        if len(group.runs) >= FEWEST_PARTICIPANTS:
            large.append(group)
        elif group.models or [*group.analysis.bayes_tests(group)]:
            results.notes.append(
                f"{in_session(group.task, group.session)}: there is no Bayesian analysis, since it needs at "
                f"least {FEWEST_PARTICIPANTS} participants, and this task has {len(group.runs)}."
            )
    fits = [*_hierarchies(large, results)]
    cores = usable_cores()
    # Models in separate processes share the cores better than one model's chains, which share one Python.
    processes = max(1, min(cores, len(fits))) if parallel else 1
    with process_map(processes) as run:

        def job(density: Density, *names: str | None) -> Job:
            seed = zlib.crc32(f"{settings.seed} {names}".encode())
            return Job(density, settings, seed, cores // processes)

        # All the means and correlations together count as one more step.
        progress(0, total := len(fits) + 1)
        jobs = [job(density, group.task, group.session, model) for group, model, density in fits]
        for done, ((group, model, _), result) in enumerate(zip(fits, run(sample, jobs), strict=True), 1):
            _add_fit(results, group, model, result)
            progress(done, total)
        for group in large:
            results.add("bayes_comparison", group.task, group.session, comparison_rows(group.posteriors))
            results.add("bayes_model_pairs", group.task, group.session, pair_rows(group.posteriors))

        tests = [
            (group.task, group.session, test) for group in large for test in group.analysis.bayes_tests(group)
        ]
        tests += [(each.name, each.session, test) for each in comparisons for test in each.bayes_tests()]
        tests = [each for each in tests if _can_be_estimated(*each, results)] if large else []
        jobs = [
            job(density_of(*usable_scores(test)), task, session, test.name) for task, session, test in tests
        ]
        for (task, session, test), result in zip(tests, run(sample, jobs), strict=True):
            _add_test(results, task, session, test, result)
        progress(total, total)
    return results


def _hierarchies(groups: Sequence[Group], results: BayesianResults) -> Iterator[tuple[Group, str, Density]]:
    for group in groups:
        for name, model in group.models.items():
            try:
                yield group, name, hierarchy_of(model, group.runs)
            except TaskError as error:
                results.notes.append(_no_fit(group, name, error))


def _no_fit(group: Group, model: str, error: TaskError) -> str:
    where = in_session(group.task, group.session)
    return f"{where}: the model {model} has no Bayesian fit, since {error.cause}. {error.remedy}"


def _add_fit(results: BayesianResults, group: Group, name: str, result: Sample) -> None:
    model, task, session = group.models[name], group.task, group.session
    if not results.converged(task, session, name, result):
        return
    try:
        posterior = posterior_of(model, group.runs, result)
        if any(len(other.choices) != len(posterior.choices) for other in group.posteriors.values()):
            raise TaskError("it predicts other choices than the first model", "Let all predict the same.")
    except TaskError as error:
        results.notes.append(_no_fit(group, name, error))
        return
    group.posteriors[name] = posterior
    recovery = []
    for parameter in model.parameters:
        names: Row = {"model": name, "parameter": parameter}
        sigma = result.summary(f"{parameter}_sigma")
        row = names | result.summary(parameter) | {"p_positive": (posterior.group(parameter) > 0).mean()}
        row |= {f"sigma_{key}": sigma[key] for key in ("mean", "hdi_low", "hdi_high")}
        results.add("posterior", task, session, [row])
        for person, run in enumerate(group.runs):
            own = result.summary(f"{parameter}_participant", person)
            run.tables.setdefault("participant_posterior", []).append(names | own)
            for known in run.tables["recovery"]:
                if names.items() <= known.items():
                    known["posterior_mean"] = own["mean"]
                    recovery.append(known | {"fitted": own["mean"], "at_bound": 0})
    if recovery:
        results.add("bayes_recovery_summary", task, session, recovery_summary(pd.DataFrame(recovery)))
    for run, rows in zip(group.runs, posterior.predictions, strict=True):
        run.tables.setdefault("bayes_values", []).extend({"model": name} | row for row in rows)


def _can_be_estimated(
    task: str, session: str | None, test: Mean | Correlation, results: BayesianResults
) -> bool:
    scores = usable_scores(test)[0]
    if len(scores) < FEWEST_PARTICIPANTS:
        cause = f"it needs at least {FEWEST_PARTICIPANTS} participants with a value, and has {len(scores)}"
    elif not scores.std().min() > 1e-12:
        cause = "all participants have the same value"
    else:
        return True
    results.notes.append(
        f"{in_session(task, session)}: there is no Bayesian estimate of {test.name}, since {cause}."
    )
    return False


def _add_test(
    results: BayesianResults, task: str, session: str | None, test: Mean | Correlation, result: Sample
) -> None:
    if not results.converged(task, session, test.name, result):
        return
    results.tests.append((task, session, test, result))
    row: Row = {"meaning": test.meaning, "n": len(usable_scores(test)[0])}
    if isinstance(test, Mean):
        above = float((result.draws.posterior["mean"] > test.null).mean())
        row = (
            {"measure": test.name} | row | result.summary("mean") | {"null": test.null, "p_above_null": above}
        )
        results.add("bayes_means", task, session, [row])
    else:
        positive = float((result.draws.posterior["r"] > 0).mean())
        row = {"correlation": test.name} | row | result.summary("r") | {"p_positive": positive}
        results.add("bayes_correlations", task, session, [row])
