"""What terminals need to show text in any script: widths, direction, or plain ASCII."""
