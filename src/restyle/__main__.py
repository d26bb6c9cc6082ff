"""`python -m restyle` is the `restyle` command."""

from restyle.cli.main import main

main()
