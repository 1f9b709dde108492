"""One tree over many hosts and sites. Each is mined alone, and then hangs where the others' navigation shows it."""
