"""The engine, and the gameplay systems that are built on it."""
