"""Training the network that masks speech out of noise."""
