"""The forms in which `cala tree` writes a hierarchy. Each module is named for its form and has a `render`."""
