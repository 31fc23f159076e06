"""One module per subcommand, named after it. Each defines `command`."""
