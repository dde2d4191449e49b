import subprocess
import sys

import numpy as np
import pytest
from safetensors.numpy import load_file
from scipy.special import softmax

from gapdb.nlp.entailment.encoding import ANSWER_OUTPUTS, SEGMENT_OUTPUTS, Pair, PairEncoder
from gapdb.nlp.entailment.model import EntailmentModel
from gapdb.nlp.resources import ensure_entailment_files
from gapdb.systems.keypoints.checkpoint import get_adapter_path

PAIRS = [
    Pair("Answer: a man is eating pizza.", ("a man eats something.",)),
    Pair("Answer: the list is sorted. it is long.", ("the list is long,", "it is not sorted and", "it holds names.")),
    Pair("", ("nothing was written.", "")),
    # Past 128 tokens the relative positions fall into buckets, and past 512 they are clamped.
    Pair("the river slows down and drops its sediment near the coast. " * 16, ("sediment is dropped.",)),
    Pair("each node has two children, and the left one is smaller. " * 45, ("nodes have children.",)),
]


@pytest.fixture(scope="module")
def model():
    return EntailmentModel(get_adapter_path(None), precision="f32")


def test_one_pass_scores_each_segment_separately(model):
    single, several = model.predict(PAIRS[:2])
    assert ANSWER_OUTPUTS[single.answer_logits[:3].argmax()] == "entailment"
    likeliest_segments = dict(
        zip(SEGMENT_OUTPUTS, softmax(several.segment_logits[:, :4], axis=1).argmax(axis=0), strict=False)
    )
    assert [likeliest_segments[verdict] for verdict in ("covered", "contradicted", "missing")] == [0, 1, 2]


def test_inference_equals_the_trained_model_in_transformers(model):
    torch = pytest.importorskip("torch", reason="needs the train extra")
    transformers = pytest.importorskip("transformers", reason="needs the train extra")
    from gapdb.systems.keypoints.training.adapter import AdaptedModel, pad_pairs

    classifier = transformers.AutoModelForSequenceClassification.from_pretrained(ensure_entailment_files())
    reference_model = AdaptedModel(classifier, load_file(get_adapter_path(None)), trained_layer_count=2).eval()
    for pair, prediction in zip(
        PairEncoder(ensure_entailment_files()).encode(PAIRS), model.predict(PAIRS), strict=True
    ):
        with torch.no_grad():
            answer_logits, token_logits = (logits[0].numpy() for logits in reference_model(*pad_pairs([pair], "cpu")))
        segment_logits = [tokens.mean(axis=0) for tokens in np.split(token_logits, pair.boundaries)[1:-1]]
        np.testing.assert_allclose(prediction.answer_logits, answer_logits, atol=3e-3)
        np.testing.assert_allclose(prediction.segment_logits, segment_logits, atol=3e-3)


def test_a_pair_does_not_depend_on_its_batch():
    model = EntailmentModel(get_adapter_path(None))
    pairs = [*PAIRS[:4], *(Pair(f"it holds {number} litres.", ("it is full.",)) for number in range(40))]
    for pair, batched in zip(pairs[::-1], model.predict(pairs[::-1] * 2), strict=False):
        np.testing.assert_allclose(batched.segment_logits, model.predict([pair])[0].segment_logits, atol=1e-4)


def test_openvinos_telemetry_is_never_imported():
    code = "import gapdb.nlp.entailment.model, sys; print([name for name in sys.modules if 'telemetry' in name])"
    assert (
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
        == "['gapdb.util.telemetry']\n"
    )
