"""Everything that needs TensorFlow: data, networks, fitting and quantisation."""

import os

# TensorFlow and Keras read these as they are imported.
os.environ["KERAS_BACKEND"] = "tensorflow"
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
