"""The `anes` command. Each command imports only what it needs, so that light ones start at once."""
