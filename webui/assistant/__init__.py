"""`cala mcp`: the search as tools of the Model Context Protocol."""
