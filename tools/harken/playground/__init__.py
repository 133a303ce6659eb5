"""A web page on which a model's own C listens, as WebAssembly."""
