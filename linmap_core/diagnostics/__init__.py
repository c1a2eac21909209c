"""How well a map fits, and why. Everything here works on any study, with no model."""
