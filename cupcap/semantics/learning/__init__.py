"""Training words' tensors by gradient descent."""
