"""What designers write: schemas, the loader, design rules and the bundled pack."""
