"""Values and algorithms. Nothing here touches the network, files or the clock."""
