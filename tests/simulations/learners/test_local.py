"""Scores are checked against a forward pass that is written here, on the whole joined text."""

import json

import pytest
import torch
import transformers

from tests.conftest import lacking
from viewchain.models import InputError
from viewchain.simulations.learners import Asker, Question, open_learner
from viewchain.simulations.learners.local import _likeliest

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
LABELS = ["side", "sideways", "upside down", "three-quarter", "Zupe"]
SIZE = {
    "vocab_size": 49152,
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
    "initializer_range": 0.3,
}
MIXED = {"sliding_window": 12, "layer_types": ["sliding_attention", "full_attention"]}
ARCHITECTURES = {
    "llama": {},
    "gpt2": {},
    "olmo2": {},
    "qwen2": {"use_sliding_window": True, **MIXED},
    "gemma3_text": {"head_dim": 16, **MIXED},
    "mistral": {"sliding_window": 12},
    "bloom": {},  # ALiBi takes no positions,
    "mamba": {},  # and this has no attention.
}


@pytest.fixture(scope="module", autouse=True)
def _downloaded():
    try:
        for file in ("config.json", "tokenizer.json", "model.safetensors"):
            transformers.utils.cached_file(SMOL, file)
    except OSError:
        lacking(f"a download of {SMOL} from Hugging Face")


def questions(examples="Features: [0.1, 0.9] Label: side\n" * 2):
    texts = [f"{examples}Features: [0.{n % 3}, 0.{n}] Label:" for n in range(14)]
    return [Question({"item": n}, [text], LABELS) for n, text in enumerate(texts)]


def scores_of(learner, asked):
    answers = {}
    learner.answer(asked, answers.__setitem__)
    return [answers[n].scores for n in range(len(asked))]


@torch.no_grad()
def reference(model, tokenizer, prompt, label):
    if tokenizer.chat_template:
        turn = [{"role": "user", "content": prompt}]
        prompt = tokenizer.apply_chat_template(turn, tokenize=False, add_generation_prompt=True)
    else:
        label = " " + label
    ids = tokenizer(prompt + label, return_tensors="pt").input_ids
    each = model(ids).logits[0, :-1].log_softmax(-1).gather(1, ids[0, 1:, None])
    return each[len(tokenizer(prompt).input_ids) - 1 :].sum().item()


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """Saves a model with random weights and no chat template."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(SMOL)
    tokenizer.chat_template = None

    def save(kind, **changes):
        folder = tmp_path_factory.mktemp(kind)
        torch.manual_seed(0)
        config = transformers.AutoConfig.for_model(kind, **SIZE | ARCHITECTURES[kind] | changes)
        model = transformers.AutoModelForCausalLM.from_config(config).eval()
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return open_learner(f"hf:{folder}"), model, tokenizer

    return save


@pytest.mark.parametrize("kind", ARCHITECTURES)
def test_scores_are_those_of_a_plain_pass(tiny, kind, caplog):
    learner, model, tokenizer = tiny(kind)
    # Other examples and then a shorter prompt make the kept trunk go back.
    for asked in (
        questions(),
        questions("Features: [0.1, 0.3] Label: Zupe\n")[:2],
        questions("")[:1],
    ):
        for question, scores in list(zip(asked, scores_of(learner, asked), strict=True))[::6]:
            expected = [reference(model, tokenizer, *question.prompt, each) for each in LABELS]
            assert list(scores.values()) == pytest.approx(expected, abs=1e-3)
    assert ("will be slow" in caplog.text) == (kind in ("bloom", "mamba"))


def test_a_real_model_under_its_chat_template(caplog):
    learner, tokenizer = (
        open_learner(f"hf:{SMOL}@main"),
        transformers.AutoTokenizer.from_pretrained(SMOL),
    )
    asked = questions("")[:3]
    assert max(len(tokenizer.encode(label)) for label in LABELS) > 2
    expected = [reference(learner.model, tokenizer, *asked[2].prompt, each) for each in LABELS]
    assert list(scores_of(learner, asked)[2].values()) == pytest.approx(expected, abs=1e-3)
    assert not caplog.text and "@main" not in learner.identity

    facts = [
        Question(
            {},
            [f"What is the capital of {country}? Answer in one word."],
            ["Paris", "Rome", "Buenos Aires"],
        )
        for country in ("France", "Italy", "Argentina")
    ]
    assert Asker(learner).ask(facts) == ["Paris", "Rome", "Buenos Aires"]


def test_a_real_model_runs_a_chain(run, tmp_path):
    run(
        *("learn", "iterate", "--learner", f"hf:{SMOL}", "--domain", "shepard", "--terms", 2),
        *(
            "--chains",
            1,
            "--generations",
            1,
            "--examples-per-term",
            2,
            "--out",
            tmp_path,
            "--no-report",
        ),
    )
    answers = list(map(json.loads, (tmp_path / "answers.jsonl").read_text().splitlines()))
    assert sorted(each["item"] for each in answers) == list(range(1, 65))
    assert all(each["label"] == max(each["scores"], key=each["scores"].get) for each in answers)
    assert "model-labelled" in (tmp_path / "generations.csv").read_text()


def test_a_label_can_beat_one_that_begins_it():
    logs = torch.tensor([0.5, 0.4, 0.2]).log().tolist()
    assert _likeliest([[1], [1, 2], [3]], logs) == 1
    assert _likeliest([[1], [4, 2], [3]], logs) == 0


def test_what_a_model_cannot_do_is_said(tiny, run, tmp_path):
    learner = tiny("gpt2", max_position_embeddings=20)[0]
    with pytest.raises(InputError, match="reads 20 tokens"):
        scores_of(learner, questions())
    iterate = "learn", "iterate", "--domain", "shepard", "--out", tmp_path, "--learner"
    assert "takes no images" in run(*iterate, learner.name, "--format", "image", fails=True)
    assert "cannot be loaded" in run(*iterate, f"hf:{tmp_path}", fails=True)
