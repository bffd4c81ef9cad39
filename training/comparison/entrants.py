"""The models that are compared. Imports nothing heavy: the command line reads it."""

ENTRANTS = {
    "bpmf": "Gibbs sampling, with biases, priors from who rated what, and noise per user and item",
    "bpmf-plain": "Gibbs sampling, as in Salakhutdinov and Mnih (2008)",
    "vabmf": "Factorisation with a variational autoencoder over the items",
    "pmf": "The most probable factors and biases under Gaussian priors",
    "mlp": "A neural network over the two embeddings, p ⊕ q",
    "linear": "The dot product p · q, with a ridge and no biases",
    "bias": "The mean, plus an offset for the user and one for the item",
    "popularity": "The same answer for everyone; lists of the most rated items",
}
NEED_TORCH = ("vabmf", "mlp")
