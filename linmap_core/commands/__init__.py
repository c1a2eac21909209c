"""One module for each `linmap` command. Heavy imports wait until a command runs."""
