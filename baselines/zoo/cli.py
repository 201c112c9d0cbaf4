"""The `compose-zoo` command. Heavy imports wait inside the commands, so that `--help` and `list` are quick."""

import shlex
import sys
from pathlib import Path
from typing import Annotated, Any

import gymnasium as gym
import typer

from baselines.zoo.commands import listing
from baselines.zoo.commands.errors import RunsFailed
from baselines.zoo.config import yaml_files
from baselines.zoo.report import consoles
from compose_envs import _interrupts

app = typer.Typer(
    help="Train agents, reproduce the papers, and rank your own algorithm against ours.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

Seeds = Annotated[int | None, typer.Option(help="Run seeds 0 to N-1. By default the experiment's own number.")]
Jobs = Annotated[int | None, typer.Option(help="Runs at a time. By default one for each core.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Send the runs to this Dask scheduler.")]
Algo = Annotated[str | None, typer.Option(help="A name from `list`, or MODULE:NAME of a rule's agent or an SB3 class.")]
Env = Annotated[str | None, typer.Option(metavar="ID", help="An env id, such as Compose/Grid-v0.")]
Steps = Annotated[float | None, typer.Option(metavar="N", help="Primitive steps of training, such as 1e6.")]
Params = Annotated[list[str] | None, typer.Option("--param", "-p", metavar="KEY=VALUE", help="A hyperparameter.")]
EnvArgs = Annotated[list[str] | None, typer.Option("--env-arg", metavar="KEY=VALUE", help="An argument of the env.")]


def _pairs(items: list[str] | None, from_flags: dict[str, object] | None = None) -> dict[str, Any]:
    """Values are YAML. `None`, as Python spells it, is null too."""
    pairs = dict(from_flags or {})
    for item in items or ():
        key, equals, value = item.partition("=")
        if not (key and equals):
            raise ValueError(f"Write KEY=VALUE, not {item!r}.")
        if key.strip() in pairs:
            raise ValueError(f"{key.strip()} is given twice.")
        pairs[key.strip()] = None if value == "None" else yaml_files.parse(value)
    return pairs


@app.command("list")
def list_all() -> None:
    """List the envs, algorithms, experiments and suites."""
    for table in listing.tables():
        consoles.plain().print(table, "")


@app.command()
def reproduce(
    experiments: Annotated[
        list[str] | None, typer.Argument(help="Names from `list`, or YAML files. By default the papers' tabular eight.")
    ] = None,
    seeds: Seeds = None,
    jobs: Jobs = None,
    out: Annotated[Path, typer.Option(help="The result folder. Runs that it has are not repeated.")] = Path("results"),
    scheduler: Scheduler = None,
) -> None:
    """Run experiments, and write a report with verdicts."""
    from baselines import zoo

    zoo.reproduce(experiments or (), seeds, jobs, out, scheduler)


@app.command()
def bench(
    algorithms: Annotated[
        list[str],
        typer.Argument(metavar="MODULE:NAME...", help="A rule's agent, an SB3 class, or f(env, seed, total_steps)."),
    ],
    suite: Annotated[str, typer.Option(help="A suite from `list`. Without its version, as in macro, the newest.")],
    name: Annotated[str | None, typer.Option(help="What the report calls your algorithm.")] = None,
    seeds: Seeds = None,
    jobs: Jobs = None,
    out: Annotated[Path | None, typer.Option(help="The result folder. By default a new one in results/bench.")] = None,
    scheduler: Scheduler = None,
    param: Params = None,
    sweep: Annotated[
        list[str] | None, typer.Option(metavar="KEY=VALUES", help="Rank each of these values, as in 'rate=[0.1, 0.5]'.")
    ] = None,
    join: Annotated[
        list[Path] | None, typer.Option(metavar="DIR", help="Rank your algorithms from this result folder too.")
    ] = None,
    obs_type: Annotated[
        str | None, typer.Option(help="What your algorithm observes, such as pixels. By default what suits it.")
    ] = None,
    rerun_references: Annotated[
        bool, typer.Option("--rerun-references", help="Run our arms too, and do not use their shipped results.")
    ] = False,
    tune: Annotated[bool, typer.Option("--tune", help="First search for parameters, with our arms' budget.")] = False,
    search: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=CHOICES", help="Where --tune looks, such as 'rate=[0.1, 0.5]'."),
    ] = None,
) -> None:
    """Rank your algorithms against ours."""
    from baselines import zoo

    zoo.bench(
        algorithms,
        suite,
        seeds,
        jobs,
        out,
        scheduler,
        name,
        params=_pairs(param),
        obs_type=obs_type,
        rerun_references=rerun_references,
        tune=tune,
        search=_pairs(search),
        sweep=_pairs(sweep),
        join=join or (),
    )


@app.command()
def report(folder: Annotated[Path, typer.Argument(metavar="DIR", help="A result folder.")]) -> None:
    """Write the report again, with its tables as CSV and LaTeX and its figures as PDF."""
    from baselines.zoo.report import page
    from baselines.zoo.results import folders

    folders.Results.all_in(folder)
    with folders.locked(folder):
        page.check_replaceable(folder)
        page.write(folder, consoles.plain())


@app.command()
def train(
    algo: Algo = None,
    env: Env = None,
    steps: Steps = None,
    seed: Annotated[int | None, typer.Option(help="By default 0.")] = None,
    config: Annotated[Path | None, typer.Option(help="Hyperparameters keyed by env id, or a file from `tune`.")] = None,
    param: Params = None,
    env_arg: EnvArgs = None,
    checkpoint_every: Annotated[float | None, typer.Option(metavar="N", help="Steps between checkpoints.")] = None,
    out: Annotated[Path, typer.Option(help="Where the run's own folder goes.")] = Path("runs"),
    resume: Annotated[
        Path | None,
        typer.Option("--resume", "--trained-agent", "-i", help="Go on from a run or a checkpoint, to --steps in all."),
    ] = None,
    gym_packages: Annotated[list[str] | None, typer.Option(metavar="MODULE", help="It registers the env.")] = None,
) -> None:
    """Train one model, with checkpoints and TensorBoard logs."""
    from baselines.zoo.commands import train as training
    from baselines.zoo.results.trained_model import Trained

    if gym_packages and env is None:
        raise ValueError("--gym-packages needs --env.")
    env = env and training.qualified_id(env, gym_packages or ())
    if resume is None:
        if steps is not None and "n_timesteps" in _pairs(param):
            raise ValueError("Give --steps or -p n_timesteps, not both.")
        experiment = training.experiment_for(algo, env, config, _pairs(param), _pairs(env_arg))
        folder = training.train_model(experiment, steps, seed or 0, out.expanduser(), checkpoint_every)
    elif config or param or env_arg:
        raise ValueError("--resume goes on with the run's own config. Leave out --config, --param and --env-arg.")
    else:
        trained = Trained(resume)
        trained.check_is(algo, env, seed)
        folder = training.resume(trained, steps, out.expanduser(), checkpoint_every)
    print(f"Saved. Watch it with: compose-zoo enjoy {shlex.quote(folder.as_posix())}")


@app.command()
def enjoy(
    run: Annotated[Path, typer.Argument(help="A folder that `train` made, or a checkpoint. Only if you trust it.")],
    episodes: int = 3,
    seed: int = 0,
    video: Annotated[Path | None, typer.Option(help="A .gif or .mp4. By default enjoy.gif in the run.")] = None,
) -> None:
    """Play a trained model, and record it."""
    from baselines.zoo.commands.enjoy import enjoy as play

    returns, video = play(run, episodes, seed, video)
    print(f"Returns: {', '.join(f'{total:g}' for total in returns)}")
    print(f"Video: {video}" if video else "No video: the env has no render mode rgb_array.")


@app.command()
def tune(
    algo: Algo = None,
    env: Env = None,
    experiment: Annotated[str | None, typer.Option(help="Tune --arm of this experiment or suite instead.")] = None,
    arm: str | None = None,
    metric: Annotated[str | None, typer.Option(help="What to tune for. By default the first metric.")] = None,
    trials: Annotated[int, typer.Option(help="Trials in all. A stored study goes on from where it was.")] = 40,
    seeds: Annotated[int, typer.Option(help="Seeds for each trial. No report uses them.")] = 5,
    steps: Steps = None,
    param: Params = None,
    env_arg: EnvArgs = None,
    setting: Annotated[list[str] | None, typer.Option(metavar="KEY=VALUE", help="A setting of the protocol.")] = None,
    jobs: Jobs = None,
    out: Annotated[Path, typer.Option(help="Where the study and the config go.")] = Path("tuning"),
) -> None:
    """Search for hyperparameters, and write a config that `train` and `reproduce` accept."""
    from baselines.zoo.commands import tune as tuning

    chosen = tuning.experiment_for(algo, env, experiment, arm, _pairs(param), _pairs(env_arg))
    settings = _pairs(setting, {} if steps is None else {"steps": steps})
    chosen.settings |= settings
    for one in chosen.arms.values():
        one.settings = {key: value for key, value in one.settings.items() if key not in settings}
    chosen.metrics = chosen.metrics if metric is None else [metric]
    print(f"Config: {tuning.tune(chosen, trials, seeds, jobs, out.expanduser())}")


def run() -> None:
    """Exit with 1 if runs failed, 2 for bad input or a full disk, and 130 after Ctrl-C."""
    consoles.escape_what_the_output_lacks()
    try:
        with _interrupts.reliable():
            app()
    except (ValueError, OSError, ModuleNotFoundError, gym.error.Error) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except RunsFailed as error:
        sys.exit(str(error))
