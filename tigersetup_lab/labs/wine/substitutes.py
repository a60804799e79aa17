"""Put the lab's own programs where Wine's only pretend, or where it has none."""
