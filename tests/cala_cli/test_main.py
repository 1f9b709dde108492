import click
import pytest

from cala_cli.main import COMMANDS, main


@pytest.mark.parametrize("name", COMMANDS)
def test_the_list_of_commands_says_what_each_says_of_itself(name):
    assert main.get_command(click.Context(main), name).get_short_help_str(limit=100) == COMMANDS[name]
