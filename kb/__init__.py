"""Records, the store, and the pure logic that turns mail into problems and answers."""
