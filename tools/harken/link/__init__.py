"""The host's end of the serial line: the wire protocol, and the monitor that speaks it."""
