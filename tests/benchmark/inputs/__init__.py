"""The graphs that the benchmark runs on, written as TensorFlow would print them."""
