"""One module for each subcommand of `osseo`."""
