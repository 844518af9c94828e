"""Tables, boundaries, matching and checks."""
