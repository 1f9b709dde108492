"""Access logs: from files, through DuckDB, to the counts that `cala_core.study` turns into a report."""
