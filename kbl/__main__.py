"""`python -m kbl` is the `kbl` command."""

from kbl.shell.cli import main

main()
