"""What a back end is given to store."""
