"""From what a visitor types to ranked pages."""
