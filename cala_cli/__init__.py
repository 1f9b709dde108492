"""The `cala` command."""
