"""`viewchain learn ...`: naming and iterated learning, by models and by people."""

import typer

from viewchain.app.cli.learn import chains, naming

cli = typer.Typer(
    help="Naming and iterated learning, by language models and by people.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

for command in (naming.name, chains.iterate, chains.analyze):
    cli.command()(command)


@cli.command("prompts")
def show_prompts() -> None:
    """Print the default prompts, to edit and give as --prompts."""
    from viewchain.simulations.learners.prompts import DEFAULTS

    typer.echo(DEFAULTS.read_text("utf-8"), nl=False)
