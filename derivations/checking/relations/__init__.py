"""What each kind of relation sign claims."""
