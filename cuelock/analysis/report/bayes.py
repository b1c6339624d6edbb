"""The report's figures, tables and methods text on the Bayesian fits."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from itertools import chain

import arviz
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from cuelock.analysis.bayes import sampling, scores
from cuelock.analysis.bayes.posterior import MOST_PARETO_K
from cuelock.analysis.bayes.study import BayesianResults
from cuelock.analysis.interface import Comparison, Correlation, Figure, Mean, Table
from cuelock.analysis.report import charts
from cuelock.analysis.report.tables import Tables, layout_tables, of_session
from cuelock.analysis.run_tables import add_own_tables
from cuelock.analysis.runs import Group
from cuelock.data.names import file_label, in_session
from tasks.models import Prior

CALIBRATION_BINS, MOST_PANELS = 10, 4
HDI = {"hdi_low": "95% HDI from", "hdi_high": "to"}
LAYOUTS = {
    "bayes_comparison": (
        "Models compared",
        {"model": "Model", "waic": "WAIC", "waic_difference": "WAIC − lowest", "waic_difference_se": "Its SE"}
        | {"loo": "LOO", "loo_difference": "LOO − lowest", "loo_difference_se": "Its SE "}
        | {"high_pareto_k": "Doubtful choices", "choices": "of"},
        "Lower is better. A difference under twice its standard error does not decide between two models. "
        f"A choice is doubtful if its Pareto k is over {MOST_PARETO_K}: its share of LOO is unreliable.",
    ),
    "posterior": (
        "Group parameters",
        {"model": "Model", "parameter": "Parameter", "mean": "Mean", **HDI, "sigma_mean": "σ"},
        "The posterior of link(μ), which is the median participant's value. σ is the SD between participants "
        "before the link.",
    ),
    "bayes_means": (
        "Group means",
        {"meaning": "Measure", "n": "n", "mean": "Mean", **HDI, "null": "With no effect"}
        | {"p_above_null": "Probability above that"},
        "",
    ),
    "bayes_correlations": (
        "Robust correlations",
        {"meaning": "Correlation", "n": "n", "mean": "r", **HDI, "p_positive": "Probability above 0"},
        "r is the correlation of the true scores, so it can be larger than that of the measured ones. Two "
        "scores from the same choices share their errors, which makes it larger still.",
    ),
    "bayes_recovery_summary": (
        "True parameters against their posterior means",
        {"model": "Model", "parameter": "Parameter", "n": "n", "rank_correlation": "Rank correlation"}
        | {
            "median_true": "Median true",
            "median_error": "Median error",
            "median_absolute_error": "Median |error|",
        },
        "",
    ),
    "bayes_diagnostics": (
        "Convergence",
        {"model": "Model or measure", "attempts": "Attempts", "draws": "Draws", "r_hat": "Highest R-hat"}
        | {"ess_bulk": "Least bulk ESS", "divergences": "Divergences", "problem": "Withheld because"},
        "",
    ),
}


def sections(
    results: BayesianResults,
    groups: Sequence[Group],
    comparisons: Sequence[Comparison],
    tables: Tables,
    titles: Mapping[str, str],
) -> Iterator[tuple[str, str, Iterator[Figure], list[Table]]]:
    """Yield each section's title, the start of its figures' file names, its figures and its tables."""
    for group in groups:
        models = {name: model.title or name for name, model in group.models.items()}
        if own := _tables(tables, group.task, group.session, models):
            figures = chain(_model_figures(group, tables), _test_figures(results, group.task, group.session))
            yield f"{in_session(titles[group.task], group.session)}: Bayesian", group.name, figures, own
    if own := [*_side_by_side(groups, titles)]:
        yield "All tasks: Bayesian", "", iter(()), own
    for each in comparisons:
        if own := _tables(tables, each.name, each.session, {}):
            title, name = (
                f"{in_session(each.title, each.session)}: Bayesian",
                file_label(each.name, each.session),
            )
            yield title, name, _test_figures(results, each.name, each.session), own


def _tables(tables: Tables, task: str, session: str | None, titles: Mapping[str, str]) -> list[Table]:
    own = dict(of_session(tables, session))
    if "bayes_comparison" in own:
        own["bayes_comparison"] = own["bayes_comparison"].replace({"model": titles})
    # The report's own rounding suits a column of one size, and would hide whether R-hat is under its limit.
    for name, columns in (("bayes_means", ["mean", *HDI]), ("bayes_diagnostics", ["r_hat"])):
        if name in own:
            exact = own[name][columns].map(lambda value: f"{value:z.3f}".replace("-", "−"))
            own[name] = own[name].assign(**exact)
    return [*layout_tables(LAYOUTS, own, task)]


def _side_by_side(groups: Sequence[Group], titles: Mapping[str, str]) -> Iterator[Table]:
    """Yield a table of WAIC by model and task, for each paradigm that has several tasks."""
    for analysis in dict.fromkeys(group.analysis for group in groups):
        own = [group for group in groups if group.analysis is analysis and group.posteriors]
        if len(own) > 1:
            frame = pd.DataFrame(
                {in_session(titles[group.task], group.session): _waic(group) for group in own}
            ).reindex([*analysis.models])
            frame = frame.dropna(how="all").rename(
                lambda name, models=analysis.models: models[name].title or name
            )
            yield Table(
                "WAIC in each task", frame.reset_index(names="Model"), "Compare within a column only."
            )


def _waic(group: Group) -> pd.Series:
    return pd.Series({model: posterior.choices.waic.sum() for model, posterior in group.posteriors.items()})


def _model_figures(group: Group, tables: Tables) -> Iterator[Figure]:
    if not group.posteriors:
        return
    rows = of_session(tables, group.session)["bayes_comparison"]
    rows, colours = rows[rows.task == group.task], charts.model_colours(group)
    left, right = charts.panels(2)
    left.barh(
        rows.model,
        rows.waic_difference,
        xerr=rows.waic_difference_se,
        alpha=0.6,
        color=rows.model.map(colours),
    )
    left.set(title="Models compared", xlabel="WAIC − lowest WAIC")
    left.invert_yaxis()
    right.axline((0, 0), slope=1, color=charts.GREY, linewidth=0.7, linestyle=":")
    for model, posterior in group.posteriors.items():
        choices = posterior.choices
        means = choices.groupby(pd.qcut(choices.predicted.rank(method="first"), CALIBRATION_BINS)).mean()
        right.plot(means.predicted, means.chosen, ".-", color=colours[model], linewidth=0.8, label=model)
    right.set(title="One-step-ahead predictions", xlabel="Predicted probability", ylabel="Observed share")
    yield Figure(
        "bayes-models",
        left,
        "Left: each model's distance from the best, with its standard error. Right: the choices in ten bins, "
        "by the predicted probability of the first option, such as go. A good model lies on the dotted line.",
    )

    best = _waic(group).idxmin()
    axes = charts.panels(len(parameters := group.models[best].parameters))
    for panel, parameter in zip(axes, parameters, strict=True):
        unbounded = group.models[best].priors[parameter].link == "none"
        _density(panel, parameter, group.posteriors[best].group(parameter), 0 if unbounded else None)
    caption = f"The posteriors of the group parameters in {best}, the model with the lowest WAIC."
    yield Figure(
        "bayes-parameters", axes[0], f"{caption} The shaded part is the 95% highest-density interval."
    )

    for figure in group.analysis.prediction_figures(_with_posterior_predictions(group)):
        caption = f"{figure.caption} Here the predictions are the posterior means."
        yield replace(figure, name=f"bayes-{figure.name}", caption=caption)


def _with_posterior_predictions(group: Group) -> Group:
    runs = []
    for person, run in enumerate(group.runs):
        predictions = {model: posterior.predictions[person] for model, posterior in group.posteriors.items()}
        runs.append(replace(run, predictions=predictions, tables=dict(run.tables)))
        add_own_tables(runs[-1])
    return replace(group, runs=runs)


def _density(axes: Axes, title: str, draws: np.ndarray, null: float | None) -> None:
    (places, heights), (low, high) = arviz.kde(draws), arviz.hdi(draws, sampling.HDI)
    axes.plot(places, heights, color=charts.BLUE, linewidth=1.2)
    axes.fill_between(
        places, heights, where=(low <= places) & (places <= high), color=charts.BLUE, alpha=0.3, linewidth=0
    )
    if null is not None:
        axes.axvline(null, color=charts.GREY, linewidth=0.9, linestyle=":")
    axes.set(title=title, yticks=[], ylim=(0, None))
    axes.spines["left"].set_visible(False)
    axes.locator_params("x", nbins=4)


def _test_figures(results: BayesianResults, task: str, session: str | None) -> Iterator[Figure]:
    own = [
        (test, sample.draws.posterior) for *where, test, sample in results.tests if where == [task, session]
    ]
    if means := [(test, draws) for test, draws in own if isinstance(test, Mean)]:
        axes = charts.panels(min(len(means), MOST_PANELS), rows=-(-len(means) // MOST_PANELS), height=1.7)
        for panel, (test, draws) in zip(axes, means, strict=False):
            _density(panel, test.meaning.replace(": ", ":\n"), draws["mean"].values.ravel(), test.null)
        for panel in axes[len(means) :]:
            panel.set_axis_off()
        caption = "The posteriors of the group means, with their 95% intervals. The dotted line is no effect."
        yield Figure("bayes-means", axes[0], caption)
    for correlation, draws in own:
        if isinstance(correlation, Correlation):
            left, right = charts.panels(2, height=2.3)
            values, errors = scores.usable_scores(correlation)
            left.errorbar(
                values[0], values[1], errors[1], errors[0], "o", color=charts.BLUE, ms=3.5, elinewidth=0.5
            )
            left.set(title=correlation.meaning, xlabel=correlation.labels[0], ylabel=correlation.labels[1])
            _density(right, "Posterior of r", draws["r"].values.ravel(), 0)
            right.set_xlim(-1, 1)
            caption = "The scores with their standard errors, and the posterior of their correlation."
            yield Figure(f"bayes-{correlation.name}", left, caption)


def methods(results: BayesianResults, groups: Sequence[Group]) -> Iterator[str]:
    fitted, tested = [group for group in groups if group.posteriors], {task for task, *_ in results.tests}
    if fitted or tested:
        own = (group.analysis.bayes_methods for group in groups if group.posteriors or group.task in tested)
        parts = [*_model_methods(fitted), *_sampling_methods(results), *dict.fromkeys(own)]
        yield " ".join(filter(None, parts))


def _model_methods(groups: Sequence[Group]) -> Iterator[str]:
    if not groups:
        return
    parameters: dict[Prior, dict[str, None]] = {}
    for model in (group.models[name] for group in groups for name in group.posteriors):
        for name in model.parameters:
            parameters.setdefault(model.priors[name], {})[name] = None
    priors = ". ".join(
        f"For {', '.join(names)}: {prior.link.replace('none', 'no')} link, "
        f"μ ~ N({prior.mean:g}, {prior.sd:g}), σ ~ half-normal({prior.spread:g})"
        for prior, names in parameters.items()
    )
    yield (
        "The models were also fitted by hierarchical Bayes, to each task apart. A participant's parameter "
        f"was link(μ + σ z), with z ~ N(0, 1). The priors, with their SDs, were as follows. {priors}. "
        f"Models were compared by WAIC and PSIS-LOO (ArviZ {version('arviz')}) over single choices."
    )


def _sampling_methods(results: BayesianResults) -> Iterator[str]:
    settings, (first, *_, last) = results.settings, sampling.ATTEMPTS
    yield (
        f"Posteriors were sampled by NUTS (nutpie {version('nutpie')}, JAX {version('jax')}; seed "
        f"{settings.seed}) in {settings.chains} chains of {settings.draws} draws after {first.warm_up} of "
        f"warm-up. A result needed R-hat ≤ {sampling.MOST_R_HAT} and a bulk effective sample size of "
        f"{sampling.LEAST_ESS_BULK} for every parameter, a tail effective sample size of "
        f"{sampling.LEAST_ESS_TAIL} for the group's, and at most {sampling.MOST_DIVERGENT_SHARE:.1%} "
        "divergent draws. Otherwise it was sampled again, in smaller steps where needed, with up to "
        f"{last.times_the_draws} times the draws."
    )
    checks = [row for table, row in results.rows if table == "bayes_diagnostics"]
    yield (
        f"That was needed for {sum(row['attempts'] > 1 for row in checks)} of {len(checks)} posteriors, and "
        f"the checks still failed for {sum(not row['converged'] for row in checks)}. "
        "Intervals are 95% highest-density intervals."
    )
    if results.tests:
        yield (
            "Group means had a normal likelihood. Correlations had a bivariate Student's t, with a uniform "
            "prior for r, and degrees of freedom of 1 plus an exponential with mean "
            f"{scores.FREEDOM_PRIOR_MEAN:g}. In SDs of the scores, the priors were N(their mean, "
            f"{scores.MEAN_PRIOR_SD:g}) for a mean and half-normal({scores.SD_PRIOR_SD:g}) for an SD."
        )
