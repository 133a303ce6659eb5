"""Float against int8 against firmware, stage by stage."""
