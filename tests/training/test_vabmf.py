"""What is particular to VABMF. With a GPU, these tests run on it too."""

from dataclasses import replace

import numpy as np
import pytest

from posterior.errors import InputError
from posterior.recommender import Recommender
from posterior.refresh import refresh
from training.evaluation import evaluate
from training.fit import fit
from training.learner import Stage
from training.least_squares import Choice, LeastSquares
from training.options import Options
from training.splits import hold_out, split
from training.synthetic import generate
from training.workers import threads

torch = pytest.importorskip("torch")

from torch.distributions import Normal, kl_divergence  # noqa: E402
from torch.utils._python_dispatch import TorchDispatchMode  # noqa: E402

from training.vabmf.batches import Batch, minibatches  # noqa: E402
from training.vabmf.learner import MOST_ROUNDS, Vabmf  # noqa: E402
from training.vabmf.network import Counts, Network  # noqa: E402
from training.vabmf.objective import AS_WRITTEN, WEIGHT_DECAY, Objective  # noqa: E402

NO_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
RANK, NOISE_VARIANCE = 4, 0.8


@pytest.fixture(scope="module", params=["cpu", pytest.param("cuda", marks=NO_GPU)])
def options(request):
    return Options("vabmf", threads=1, device=request.param)


@pytest.fixture(scope="module")
def known_and_test():
    return split(generate(500, 200, per_user=60).ratings)


@pytest.fixture
def small(options):
    """Ratings, and a network in float64 with no weight left at its start."""
    ratings, device = generate(23, 17, per_user=9).ratings, torch.device(options.device)
    with threads(1) as workers:
        start = LeastSquares(ratings, workers, sweeps=2, seed=0).solve(Choice(RANK, (0.2, 3)))
    generator = torch.Generator().manual_seed(0)
    network = Network(start, RANK, Objective.tau, Counts.of(ratings, "cpu"), generator).double()
    for parameter in network.parameters():
        parameter.data += 0.02 * torch.randn(parameter.shape, generator=generator)
    counts = Counts(*(each.double() for each in Counts.of(ratings, device)))
    noise = torch.randn(network.items.shape, generator=generator).double().to(device)
    return replace(ratings, values=ratings.values.astype(float)), network.to(device), counts, noise


def dense_terms(network, ratings, counts, noise, tau):
    """The objective as its equations read, with X and every prediction built."""
    u, v, encoder, decoder = network.users, network.items, network.encoder, network.decoder
    x = u @ v.T
    h = torch.tanh(encoder.first @ x + encoder.first_bias[:, None]).T
    mean = h @ encoder.mean + encoder.mean_bias
    variance = torch.exp(h @ encoder.log_variance + encoder.log_variance_bias)
    variance = variance / (1 + counts.items[:, None] * encoder.log_evidence.exp())
    z = mean + variance.sqrt() * noise
    decoded = decoder.last @ torch.tanh(z @ decoder.first + decoder.first_bias).T
    predicted = u @ (v + mean).T + network.user_biases[:, None] + network.item_biases
    rated = (torch.tensor(ratings.users), torch.tensor(ratings.items))
    return {
        "squared_error": ((u.new_tensor(ratings.values) - predicted[rated]) ** 2).sum(),
        "score_variance": (u**2 @ variance.T)[rated].sum(),
        "user_prior": tau / 2 * (u**2).sum(),
        "item_prior": tau / 2 * (v**2).sum(),
        "reconstruction": tau / 2 * ((x - decoded) ** 2).sum(),
        "kl": kl_divergence(Normal(mean, variance.sqrt()), Normal(0, 1)).sum(),
        "encoder_decay": WEIGHT_DECAY * sum((w**2).sum() for w in encoder.parameters()),
        "decoder_decay": WEIGHT_DECAY * sum((w**2).sum() for w in decoder.parameters()),
    }


def gradients(loss, network):
    weights = list(network.parameters())
    return torch.autograd.grad(loss, weights, retain_graph=True, materialize_grads=True)


def test_the_factored_terms_and_their_gradients_equal_the_dense_ones(small):
    ratings, network, counts, noise = small
    batch = Batch.of(ratings, noise.device)
    factored = Objective().terms(network, batch, counts, NOISE_VARIANCE, noise)
    for name, dense in dense_terms(network, ratings, counts, noise, Objective.tau).items():
        assert dense > 0
        torch.testing.assert_close(factored[name], dense)
        torch.testing.assert_close(gradients(factored[name], network), gradients(dense, network))


def test_the_objective_as_written_is_the_plain_sum_of_its_terms(small):
    ratings, network, counts, noise = small
    terms = AS_WRITTEN.terms(network, Batch.of(ratings, noise.device), counts, 0.3, noise)
    dense = dense_terms(network, ratings, counts, noise, AS_WRITTEN.tau)
    del dense["score_variance"]
    expected = sum(dense.values()) + terms["bias_prior"]
    torch.testing.assert_close(AS_WRITTEN.total(terms, 0.3), expected)


def test_minibatches_hold_every_rating_once(options):
    ratings = generate(300, 200, per_user=400).ratings
    batches = minibatches(ratings, 0, torch.device(options.device))
    assert len(batches) > 1
    whole = sum(batch.by_user.to_dense() for batch in batches).cpu().numpy()
    assert np.array_equal(whole[ratings.users, ratings.items], ratings.values)
    assert np.count_nonzero(whole) == len(ratings)


def test_no_tensor_grows_with_users_times_items(options):
    sizes = []

    class Watch(TorchDispatchMode):
        def __torch_dispatch__(self, operation, _types, arguments=(), keywords=None):
            result = operation(*arguments, **(keywords or {}))
            if isinstance(result, torch.Tensor) and result.layout == torch.strided:
                sizes.append(result.numel())
            return result

    ratings = generate(1_000, 1_000, per_user=10).ratings
    with threads(1) as workers, Watch():
        learner = Vabmf(replace(options, sweeps=10), workers)
        learner.fit(Stage(ratings, None, None, None), lambda _: None)
    assert len(ratings) < max(sizes) <= 32 * 1_001


@pytest.fixture(scope="module")
def snapshot(options, known_and_test):
    return fit(known_and_test[0], options)


def test_z_is_in_use_and_beats_the_point_estimate(snapshot, known_and_test):
    diagnostics = snapshot.report["diagnostics"]
    assert diagnostics["kl_per_item"] > 2
    assert diagnostics["active_units"] >= 8  # as many as there are genres
    pmf = fit(known_and_test[0], Options("pmf", threads=1))
    ours, theirs = (evaluate(Recommender(s), *known_and_test)["rmse"] for s in (snapshot, pmf))
    assert ours < theirs


def test_it_stops_early_goes_on_from_the_best_round_and_logs_every_term(snapshot):
    diagnostics = snapshot.report["diagnostics"]
    errors, rounds = diagnostics["trace"]["held_out_error"], diagnostics["rounds"]
    assert len(errors) < MOST_ROUNDS
    assert errors[-2] == min(errors)
    best_temperature = Objective.temperature * 1.15 ** (len(errors) - 2)
    assert rounds[-1]["weight"] == pytest.approx(2 * min(errors) * best_temperature, rel=0.01)
    for each in rounds:
        assert len(each["terms"]) == 10
        assert all(0 < term < np.inf for term in each["terms"].values())


def test_the_served_score_is_the_networks_prediction(options, known_and_test, snapshot):
    kept, held_out = hold_out(known_and_test[0], seed=0)
    with threads(1) as workers:
        learner = Vabmf(options, workers)
        fitted = learner.fit(Stage(kept, held_out, None, None), lambda _: None)
    network = learner.state.network.requires_grad_(False)
    items = network.items + network.latents(Counts.of(kept, options.device).items).mean
    own = (network.users @ items.T + network.user_biases[:, None] + network.item_biases).cpu()

    snapshot = replace(snapshot, likelihood=fitted.likelihood, factors=fitted.factors)
    users = [refresh(snapshot, *kept.by_user().row(user)) for user in range(100)]
    served = np.array([snapshot.factors.basis @ user.coordinates for user in users])
    assert np.std(served - own[:100].numpy()) < 0.15 * served.std()


def test_the_objective_as_written_can_be_trained(options, known_and_test):
    snapshot = fit(known_and_test[0], replace(options, objective="as-written", sweeps=10))
    rounds = snapshot.report["diagnostics"]["rounds"]
    assert {each["weight"] for each in rounds} == {1}
    assert rounds[1]["tau"] > rounds[0]["tau"]
    metrics = snapshot.report["metrics"]
    assert metrics["rmse"] < metrics["baselines"]["bias"]["rmse"]


def test_a_device_that_is_not_there_is_named(known_and_test):
    with pytest.raises(InputError, match="no device cuda:99"):
        fit(known_and_test[0], Options("vabmf", device="cuda:99"))
