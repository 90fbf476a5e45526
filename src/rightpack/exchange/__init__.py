"""The files and messages that other systems send and receive."""
