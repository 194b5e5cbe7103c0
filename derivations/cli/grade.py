"""``derive grade``"""

import click

import derivations


@click.command()
@click.argument("key")
@click.argument("answers")
def grade(key: str, answers: str) -> None:
    """Mark a CSV file of answers against an exam's key.json.

    ANSWERS has the columns student, variant and one for each part, such as 1.mle. The marks go to standard output,
    and the answers that a person should look at to standard error.

    \b
    derive grade quiz/key.json answers.csv > marks.csv
    """
    grades = derivations.grade(key, answers)
    click.echo(grades.csv(), nl=False)
    for notice in grades.notices:
        click.echo(notice, err=True)
    if grades.queries:
        click.echo("These scored 0, and need a look:", err=True)
    for query in grades.queries:
        click.echo(f"  {query}", err=True)
