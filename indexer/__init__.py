"""The outside world: sources, the workspace, search back ends and logs."""
