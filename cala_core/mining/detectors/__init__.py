"""Each finds one kind of navigation, and proposes the edges that it shows."""
