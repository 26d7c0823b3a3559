"""What the gameplay systems share: health, players, enemies and levels."""
