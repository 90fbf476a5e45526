"""What is known of each station's camera and scanner."""
