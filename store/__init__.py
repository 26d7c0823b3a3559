"""The run format, and reading and writing it through `eventsourcing`."""
