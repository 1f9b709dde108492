"""The pages: the search and the explorer for visitors, and the others for the owner."""
