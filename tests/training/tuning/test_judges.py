import keras
import numpy as np
import pytest
import tensorflow as tf

from harken.compiler import Network
from harken.export.esphome import MAX_VARIABLES, OPERATORS
from harken.frontend import MICRO
from harken.phonetics.inventory import PHONEMES
from harken_training import quantise
from harken_training.accelerate import accelerated
from harken_training.blocks import window_and_stride
from harken_training.synthesis.phrase import Phrase
from harken_training.tuning import chains
from harken_training.tuning.judges import Judges

LONG = Phrase.parse("good morning my little electric butler")


def heeded(plan, phrase):
    """The phoneme that each link of a phrase's first chain stands for."""
    own = plan.evidence[:, 0, phrase, 0, : len(PHONEMES)]
    return " ".join(PHONEMES[row.argmax()] if row.any() else "-" for row in own)


def test_chains_end_together_and_a_label_without_sounds_has_none():
    plan = chains.plan([Phrase.parse("stop"), Phrase.parse("no"), None], seed=0)
    assert [heeded(plan, phrase) for phrase in range(3)] == ["S T AA P", "- - N OW", "- - - -"]


def test_a_long_phrase_keeps_its_last_phoneme_and_gets_longer_gaps():
    plan = chains.plan([LONG], seed=0)
    assert len(plan.gaps) == chains.MOST_LINKS
    assert heeded(plan, 0).endswith("ER")
    assert plan.gaps[1:].min() > chains.plan([Phrase.parse("stop")], seed=0).gaps.max()


@pytest.mark.parametrize(
    ("heard_at", "total"),
    [((20, 23, 26), 18), ((20, 26, 23), 12), ((10, 23, 26), 12), ((20, 0, 26), 12)],
    ids=["in order", "swapped", "too early", "missing"],
)
def test_a_chain_wants_every_link_in_order_and_none_makes_up_for_another(heard_at, total):
    embedding = keras.Input((None, 1, 3))
    model = keras.Model(embedding, chains.build(embedding, chains.plan([Phrase("cat")], 0)).totals)
    columns = np.zeros((1, 60, 1, 3), np.float32)
    for link, step in enumerate(heard_at):
        layer = model.get_layer(f"link{link}_logits")
        layer.set_weights([np.eye(3)[None, None, :, [link] * 8], np.zeros(8)])
        columns[0, step, 0, link] = 100 * (step > 0)
    assert np.max(model(columns)) == total


def test_no_judge_learns_from_the_sum():
    judges = Judges(MICRO, [Phrase.parse("stop")], 60, seed=0)
    stream = tf.random.uniform((1, 400, MICRO.bands), 0, 10, seed=0)
    weights = judges.network.trainable_weights

    def gradients(of_sum):
        shares = iter((1.0, 1.0, of_sum))
        with tf.GradientTape() as tape:
            twin = accelerated(judges.network)
            loss = judges.loss(twin, stream, stream, lambda x: next(shares) * tf.reduce_mean(x))
        return tape.gradient(loss, weights)

    pairs = zip(weights, gradients(0.0), gradients(1.0), strict=True)
    moved = [weight.path for weight, one, other in pairs if not np.allclose(one, other, atol=1e-5)]
    assert moved == ["chain_logits/bias"]


def test_the_longest_phrase_streams_within_what_esphome_allows():
    model = Judges(MICRO, [LONG], 250, seed=0).finished()
    window = window_and_stride(model)[0]
    assert [model(np.zeros((1, window + more, 40))).shape[1] for more in (0, 2, 3)] == [1, 1, 2]
    features = np.random.default_rng(0).integers(-128, 20, (4, window, 40), np.int8)
    network = Network.from_bytes(quantise.to_int8(model, MICRO, features), "long")
    graph = network.stateful_graph(MICRO.bands)
    assert len(graph.variables) <= MAX_VARIABLES
    assert {operator.kind for operator in graph.operators} <= OPERATORS
