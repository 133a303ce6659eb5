"""Sources and files for somebody else's build."""
