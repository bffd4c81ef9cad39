"""VABMF: matrix factorisation with a variational autoencoder over the items, in PyTorch."""
