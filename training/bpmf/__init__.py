"""Bayesian probabilistic matrix factorisation, by Gibbs sampling (Salakhutdinov and Mnih, 2008)."""
