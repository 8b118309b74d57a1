"""What operators see of conversations."""
