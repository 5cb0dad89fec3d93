"""The commands and their options."""

import json
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from anes_platform.errors import UserError

app = typer.Typer(
    help="Measure how well a language model stands in for survey respondents.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Folder = Annotated[Path, Argument(metavar="DIR", help="The study's folder.")]
Topics = Annotated[list[str] | None, Option("--topic", help="Only this topic. Repeatable.")]
Pools = Annotated[list[str] | None, Option("--pool", help="Only this pool. Repeatable.")]


@app.command()
def demo(folder: Annotated[Path | None, Argument(metavar="[DIR]")] = None) -> None:
    """Run a small whole study on synthetic data, in DIR or demo-study."""
    from anes_platform.new_study import DEMO_FOLDER, open_demo

    open_demo(folder or DEMO_FOLDER)
    run(folder or DEMO_FOLDER)


@app.command()
def init(
    folder: Folder,
    data: Annotated[Path, Option(help="The survey file.")],
    codebook: Annotated[
        str | None, Option(help="A file, anes2020 (the default) or anes2016.")
    ] = None,
    model: Annotated[
        list[str] | None,
        Option(help="A Hugging Face name or a folder. Repeatable. Default: Gemma 3 12B."),
    ] = None,
    no_model: Annotated[bool, Option("--no-model", help="Run the baselines only.")] = False,
    server: Annotated[
        str | None, Option(help="An OpenAI-compatible URL that serves --model.")
    ] = None,
    topics: Topics = None,
    pools: Pools = None,
    respondents: Annotated[int | None, Option(help="Score only this many, seeded.")] = None,
) -> None:
    """Create a study, after checking the data against the codebook."""
    from anes_platform.cli.output import announce_data, command
    from anes_platform.new_study import create_study
    from anes_platform.settings import DEFAULT_MODEL

    if no_model and (model or server):
        raise UserError("--no-model can't go with --model or --server.")
    if server and not model:
        raise UserError(
            "--server needs --model, with the server's name for it, such as gemma3:12b."
        )
    models = [] if no_model else model or [DEFAULT_MODEL]
    study = create_study(
        folder, data, codebook, models, server, topics or (), pools or (), respondents
    )
    announce_data(study)
    print(f"Created {folder / 'study.yaml'}. Next: {command('run', folder)}")


@app.command()
def run(
    folder: Folder,
    topics: Topics = None,
    pools: Pools = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only tell what is left to do.")] = False,
) -> None:
    """Compute what is missing or stale, and publish the results."""
    from anes_platform import api
    from anes_platform.cli import output
    from anes_platform.study import Study

    study = Study.open(folder)
    cells = study.cells(topics or (), pools or ())
    output.announce_data(study)
    if dry_run:
        output.print_backlog(study, cells)
    else:
        api.run(folder, topics or (), pools or ())
        output.print_results(folder)


@app.command()
def ui(
    folder: Folder,
    port: Annotated[int, Option(min=1, max=65535)] = 3000,
    host: Annotated[
        str, Option(help="The UI has no login: widen this only in a container.")
    ] = "127.0.0.1",
) -> None:
    """Serve Dagster's UI, with the schedule and sensors."""
    from anes_platform.cli.output import announce_data
    from anes_platform.defs.ui import serve
    from anes_platform.study import Study

    study = Study.open(folder)
    announce_data(study)
    raise typer.Exit(serve(study, host, port))


@app.command()
def worker(folder: Folder) -> None:
    """Take runs of a study that has `workers: true`. Start one per GPU."""
    from anes_platform.defs.instance import require_workers_extra
    from anes_platform.study import Study

    study = Study.open(folder)
    if not study.settings.workers:
        raise UserError(f"Put `workers: true` in {folder / 'study.yaml'} first.")
    require_workers_extra()
    from anes_platform.defs.workers import work

    work(study)


# A query may begin with a comment, which looks like an option.
@app.command(context_settings={"ignore_unknown_options": True})
def sql(
    folder: Folder,
    query: str,
    csv: Annotated[bool, Option("--csv", help="Print CSV instead of a table.")] = False,
) -> None:
    """Query the latest results."""
    from anes_platform.cli.tables import print_query

    print_query(folder, query, csv)


@app.command()
def prompt(
    folder: Folder,
    topic: Annotated[str, Option()],
    pool: Annotated[str, Option()],
    respondent: Annotated[str, Option(help="An id in the data file.")],
    as_json: Annotated[bool, Option("--json", help="Print a list of role and content.")] = False,
) -> None:
    """Show the messages that a model gets for one respondent."""
    from anes_platform.cli.output import announce_data
    from anes_platform.pipeline.plan import Plan
    from anes_platform.pipeline.prompting import respondent_prompt
    from anes_platform.study import Study

    study = Study.open(folder)
    (cell,) = study.cells([topic], [pool])
    announce_data(study)
    messages = respondent_prompt(Plan(study), cell, respondent).messages
    if as_json:
        print(json.dumps(messages, indent=2, ensure_ascii=False))
    else:
        print("\n\n".join(f"[{message['role']}]\n{message['content']}" for message in messages))


@app.command()
def ask(
    folder: Folder,
    question: str,
    options: Annotated[list[str], Option("--option", help="An answer choice. Give 2 to 20.")],
    by: Annotated[str | None, Option(help="Also split by this backstory variable.")] = None,
    answers: Annotated[Path | None, Option(help="Id and real answer for a random part.")] = None,
    pool: Annotated[str | None, Option(help="Default: the largest.")] = None,
    model: Annotated[str | None, Option(help="Default: the first.")] = None,
) -> None:
    """Put a question of your own to the study's respondents."""
    from anes_platform import api
    from anes_platform.cli import output
    from anes_platform.study import Study

    output.announce_data(Study.open(folder))
    estimates = api.ask(folder, question, options, by=by, answers=answers, pool=pool, model=model)
    output.print_estimates(folder, estimates)


@app.command()
def codebook(
    file: Path,
    columns: Annotated[
        list[str] | None,
        Option("--column", help="A backstory variable: COLUMN or NAME=COLUMN. Repeatable."),
    ] = None,
    topics: Annotated[
        list[str] | None, Option("--topic", help="A topic: COLUMN or NAME=COLUMN. Repeatable.")
    ] = None,
    id_column: Annotated[str | None, Option("--id", help="The column of respondent ids.")] = None,
) -> None:
    """Draft a codebook from a data file's labels and values."""
    from anes_platform.survey.drafting import draft_codebook

    print(draft_codebook(file, columns or (), topics or (), id_column), end="")
