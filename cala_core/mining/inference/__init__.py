"""From the proposed edges to one ordered tree."""
