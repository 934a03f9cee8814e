"""Files in and out. One reader serves every command."""
