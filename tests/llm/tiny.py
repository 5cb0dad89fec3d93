"""Very small chat checkpoints with random weights, saved as users' models are.

Their answers mean nothing, but depend on the whole prompt. They put little probability on the
options, so a study needs `min_option_mass: 0`.
"""

from pathlib import Path

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

CORPUS = """
Roleplay the person below. The date is November 3, 2020. When questioned, answer just with the
option number and nothing more. Racially, you are White. You are 42 years old. You are a man or
a woman. Ideologically, you are slightly conservative, liberal or moderate. Politically, you are
a strong Republican, Democrat or independent. Religion is important in your life. You are not at
all interested in politics. Your total family income is high. You have health insurance, a
Bachelor's degree and children living in your household. Your employment is best described as
working for a for-profit company or organization. You consider yourself a small-town person. You
believe that people need a lot of help from experts to understand science. You believe that most
scientific evidence shows childhood vaccines do not cause autism. You have little trust in the
news media when it comes to reporting the news accurately and fairly. Obedience or self-reliance
is a more important trait for a child to have. You believe there is a moderate amount of
discrimination against women, Black people, gays and lesbians, Muslims in the United States
today. You favor or oppose a great deal that children of unauthorized immigrants automatically
get citizenship if they are born in the US, or were brought here illegally and have lived here
for at least 10 years. You neither agree nor disagree somewhat that generations of slavery have
created conditions that make it difficult to work their way out of the lower class. You favor
the death penalty. Question: Do you think the federal government should make it easier, or keep
these rules about the same as they are now? Answer choices: (1) More My answer is {
"selected_variables": ["variable", "variable"] } system user assistant model

"""
CHATML = (
    "{% for m in messages %}<start>{{ m.role }}\n{{ m.content }}<end>\n{% endfor %}"
    "{% if add_generation_prompt %}<start>assistant\n{% endif %}"
)
# As Gemma 3's: a BOS, the system message folded into the first user turn, that turn trimmed.
FOLDED = (
    "{{ bos_token }}<start>user\n"
    "{% if messages[0].role == 'system' %}{{ messages[0].content + '\n\n' }}{% endif %}"
    "{{ messages[-1].content | trim }}<end>\n"
    "{% if add_generation_prompt %}<start>model\n{% endif %}"
)
SHAPE = {
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "head_dim": 16,
    "max_position_embeddings": 4096,
    "initializer_range": 0.2,
    "pad_token_id": 0,
    "bos_token_id": 1,
    "eos_token_id": 3,
}


def tiny_tokenizer(template=CHATML, corpus=CORPUS, split_digits=True):
    """Byte-level BPE, which adds a BOS unless told not to."""
    bpe = Tokenizer(models.BPE())
    digits = pre_tokenizers.Digits(individual_digits=split_digits)
    bpe.pre_tokenizer = pre_tokenizers.Sequence(
        [digits, pre_tokenizers.ByteLevel(add_prefix_space=False)]
    )
    bpe.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        special_tokens=["<pad>", "<bos>", "<start>", "<end>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    bpe.train_from_iterator([corpus], trainer)
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=bpe,
        pad_token="<pad>",
        bos_token="<bos>",
        eos_token="<end>",
        add_bos_token=True,
        chat_template=template,
    )


def save_model(folder, make_config, tokenizer, seed=0):
    torch.manual_seed(seed)
    config = make_config({**SHAPE, "vocab_size": len(tokenizer)})
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return Path(folder)


def save_tiny_model(folder, seed=0, **changes):
    """A one-layer Llama. Use it with `min_option_mass: 0`."""

    def config(shape):
        return transformers.LlamaConfig(**{**shape, "num_hidden_layers": 1, **changes})

    return save_model(folder, config, tiny_tokenizer(), seed)


def save_tiny_gemma(folder, multimodal=False):
    """Gemma 3's architecture, with a sliding window far shorter than a prompt."""

    def config(shape):
        text = transformers.Gemma3TextConfig(
            **{**shape, "num_attention_heads": 4, "num_key_value_heads": 2},
            num_hidden_layers=3,
            layer_types=["sliding_attention", "full_attention", "sliding_attention"],
            sliding_window=12,
            query_pre_attn_scalar=24,
        )
        if not multimodal:
            return text
        vision = transformers.SiglipVisionConfig(
            hidden_size=16,
            intermediate_size=16,
            num_hidden_layers=1,
            num_attention_heads=2,
            image_size=28,
            patch_size=14,
        )
        return transformers.Gemma3Config(
            text_config=text, vision_config=vision, mm_tokens_per_image=4, initializer_range=0.2
        )

    return save_model(folder, config, tiny_tokenizer(FOLDED))
