"""From a corpus to a model folder: shards, counts, the space and the tensors."""
