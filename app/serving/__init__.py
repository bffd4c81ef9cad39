"""What a worker keeps in memory, and the answers that it gives from it."""
