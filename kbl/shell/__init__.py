"""The command line and the REPL: the only code that prints."""
