"""What a language tag means: its language, script and region, and where its words end."""
