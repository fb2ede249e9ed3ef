import click

from tengate.command_helpers.accounts import account_of


@click.command()
@click.argument("email")
def command(email: str) -> None:
    """Remove the second factor of EMAIL, who has lost their phone and recovery codes.

    Their sessions and API tokens end. It is logged in each of the person's purchases.
    """
    with account_of(email) as person:
        from procurement.services import team

        team.reset_second_factor(actor=None, person=person)
        click.echo(f"The second factor of {person} is reset. They can sign in and set up another.")
