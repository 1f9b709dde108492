"""Log formats. Each is described as a `Layout`: the SQL that cuts a line into fields."""
